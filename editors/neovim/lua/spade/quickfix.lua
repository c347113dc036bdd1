---A run's failures as a quickfix list: the block, the end of its log, the log files and the repeat script.
local platform = require("spade.platform")
local server = require("spade.server")

local M = {}

---The others get a line each.
local FAILURES_IN_FULL = 3

---The id of each document's list.
---@type table<string, integer>
local lists = {}

---@class spade.Failure
---@field headline string
---@field error? string
---@field range? lsp.Range
---@field stderr string[]
---@field logs? string
---@field repeat? string
---@field keys? string[]

---@param uri string
---@param failure spade.Failure
---@return vim.quickfix.entry
local function block_entry(uri, failure)
  local line, byte = 1, 0
  local buffer = server.buffer(uri)
  if buffer and failure.range then
    line, byte = server.position(buffer, failure.range)
  end
  local text = failure.headline .. (failure.error and ": " .. failure.error or "")
  return { filename = vim.uri_to_fname(uri), lnum = line, col = byte + 1, type = "E", text = text }
end

---It leads to the failure's own log if there is one, since many failures share a block.
---@param uri string
---@param failure spade.Failure
---@return vim.quickfix.entry
local function brief_entry(uri, failure)
  local last_line = failure.error or failure.stderr[#failure.stderr]
  if not (failure.logs and last_line) then
    return block_entry(uri, failure)
  end
  local path, text = vim.fs.joinpath(failure.logs, "stderr.log"), failure.headline .. ": " .. last_line
  return { filename = path, module = "stderr.log", lnum = 1, type = "E", text = text }
end

---@param uri string
---@param failure spade.Failure
---@return vim.quickfix.entry[]
local function entries(uri, failure)
  local items = { block_entry(uri, failure) }
  for _, text in ipairs(failure.stderr) do
    table.insert(items, { text = text })
  end
  local script = failure["repeat"]
  if script then
    local text = "repeat it: " .. platform.command_line(vim.fn.fnamemodify(script, ":."))
    table.insert(items, { filename = script, module = vim.fs.basename(script), lnum = 1, text = text })
  end
  for _, name in ipairs(failure.logs and { "stderr.log", "stdout.log" } or {}) do
    local path = vim.fs.joinpath(failure.logs, name)
    if vim.fn.getfsize(path) > 0 then
      table.insert(items, { filename = path, module = name, lnum = 1, text = "the whole log" })
    end
  end
  return items
end

---Opens the list without taking the cursor from the user, who may be typing.
---@param uri string
---@param failures spade.Failure[]
---@param opens boolean Otherwise it is only filled
function M.show(uri, failures, opens)
  if #failures == 0 then
    return
  end
  local items = {}
  for index, failure in ipairs(failures) do
    vim.list_extend(items, index <= FAILURES_IN_FULL and entries(uri, failure) or { brief_entry(uri, failure) })
  end
  vim.fn.setqflist({}, " ", { title = "Spade: " .. vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:."), items = items })
  lists[uri] = vim.fn.getqflist({ id = 0 }).id
  if opens then
    local window = vim.api.nvim_get_current_win()
    vim.cmd("botright copen")
    vim.api.nvim_set_current_win(window)
  end
end

---Empties the list of an earlier run, and leaves the user's other lists alone.
---@param uri string
function M.clear(uri)
  if lists[uri] then
    vim.fn.setqflist({}, "r", { id = lists[uri], items = {} })
    if vim.fn.getqflist({ id = 0 }).id == lists[uri] then
      vim.cmd.cclose()
    end
    lists[uri] = nil
  end
end

return M
