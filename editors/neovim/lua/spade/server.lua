---Talking to the server about one buffer.
local M = {}

---@class spade.Block
---@field id string
---@field range lsp.Range
---@field firstLine? integer
---@field outlineLine integer
---@field problems { severity: "error"|"warning", message: string }[]
---@field run? { state: string, text: string, partial?: boolean, outOfDate?: string[], warnings?: string[], error?: string }

---@class spade.Graph
---@field outline string
---@field blocks spade.Block[]
---@field params? { name: string, default: string }[]
---@field syntaxError? { message: string, range: lsp.Range }

local TIMEOUT_MS = 10000

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("Spade: " .. message, level or vim.log.levels.INFO)
end

---Cuts the message to one line, since a second would wait for Enter.
---@param message string
---@param level? integer
function M.notify_briefly(message, level)
  local room = math.max(vim.v.echospace, 40) - #"Spade: "
  M.notify(vim.fn.strchars(message) > room and vim.fn.strcharpart(message, 0, room - 1) .. "…" or message, level)
end

---Neovim 0.12 hands over JSON's null as `vim.NIL`, which counts as true.
---@generic T
---@param value T
---@return T
function M.without_nulls(value)
  return value and vim.json.decode(vim.json.encode(value), { luanil = { object = true } })
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "spade", bufnr = buffer })[1]
end

---Unlike `vim.uri_to_bufnr`, this does not bring back a buffer that was closed.
---@param uri string
---@return integer?
function M.buffer(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.uri_from_bufnr(buffer) == uri
  end)
end

---@param client vim.lsp.Client
---@param command string
---@param arguments any[]
---@param buffer? integer Its pending edits are sent first
---@param on_answer? fun(answer: table)
function M.execute(client, command, arguments, buffer, on_answer)
  client:request("workspace/executeCommand", { command = command, arguments = arguments }, function(failure, answer)
    if failure then
      M.notify(failure.message, vim.log.levels.ERROR)
    elseif on_answer then
      on_answer(M.without_nulls(answer))
    end
  end, buffer)
end

---Calls back with nil when the buffer is not a pipeline.
---@param buffer integer
---@param callback fun(graph: spade.Graph?)
function M.graph(buffer, callback)
  local client = M.client(buffer)
  if not client then
    return callback(nil)
  end
  client:request("spade/graph", { uri = vim.uri_from_bufnr(buffer) }, function(_, graph)
    callback(M.without_nulls(graph))
  end, buffer)
end

---Waits for the graph, as command-line completion must. It is empty when the buffer is not a pipeline.
---@param buffer integer
---@return spade.Graph
function M.graph_now(buffer)
  local client = M.client(buffer)
  local answer = client and client:request_sync("spade/graph", { uri = vim.uri_from_bufnr(buffer) }, TIMEOUT_MS, buffer)
  return answer and answer.result or { outline = "", blocks = {} }
end

---Where a range starts, as a line from 1 and a byte from 0.
---@param buffer integer
---@param range lsp.Range
---@return integer line
---@return integer byte
function M.position(buffer, range)
  local start, client = range.start, M.client(buffer)
  local text = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1] or ""
  return start.line + 1, vim.str_byteindex(text, client and client.offset_encoding or "utf-8", start.character, false)
end

return M
