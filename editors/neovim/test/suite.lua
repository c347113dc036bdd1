---Collects the tests that the files in tests/ define.
local M = {}

---@type { name: string, body: fun() }[]
M.tests = {}

function M.test(name, body)
  table.insert(M.tests, { name = name, body = body })
end

return M
