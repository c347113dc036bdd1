---Starts and cancels runs, and shows the server's status of each in the log, the graph and the quickfix list.
local decorations = require("spade.decorations")
local graph = require("spade.graph")
local log = require("spade.log")
local quickfix = require("spade.quickfix")
local server = require("spade.server")

local M = {}

---@class spade.RunStatus
---@field uri string
---@field state "running"|"succeeded"|"failed"|"cancelled"
---@field headline string
---@field log string
---@field out? string
---@field failures spade.Failure[]
---@field dryRun? boolean

---The id of the client that runs each document, by URI.
---@type table<string, integer>
local running = {}

---Those of each document's last run, by URI.
---@type table<string, spade.Failure[]>
local failures = {}

---@param buffer integer
---@param options spade.RunOptions
function M.start(buffer, options)
  local client = server.client(buffer)
  if client then
    server.execute(client, "spade.run", { vim.uri_from_bufnr(buffer), options }, buffer)
  end
end

---@param buffer integer
---@return spade.Failure[]
function M.failures(buffer)
  return failures[vim.uri_from_bufnr(buffer)] or {}
end

function M.cancel()
  if vim.tbl_isempty(running) then
    return server.notify("nothing is running.")
  end
  local uri = vim.uri_from_bufnr(graph.source() or 0)
  for _, client in ipairs(vim.lsp.get_clients({ name = "spade" })) do
    server.execute(client, "spade.cancel", running[uri] and { uri } or {})
  end
end

---The quickfix list has a failure's cause. A second line here would wait for Enter.
---@param status spade.RunStatus
local function announce(status)
  local results = status.out and (" Results are in " .. vim.fn.fnamemodify(status.out, ":~:.")) or ""
  server.notify(status.headline .. "." .. results, status.state == "failed" and vim.log.levels.WARN or nil)
end

---@param params spade.RunStatus
---@param client_id integer
function M.on_status(params, client_id)
  local status = server.without_nulls(params)
  local uri, is_running = status.uri, status.state == "running"
  local has_started = is_running and not running[uri]
  running[uri] = is_running and client_id or nil

  log.append(status.log)
  if status.dryRun then
    if not is_running then
      log.show()
    end
  elseif has_started then
    quickfix.clear(uri)
  elseif not is_running then
    failures[uri] = status.failures
    quickfix.show(uri, status.failures)
  end
  if not is_running then
    announce(status)
  end

  local buffer = server.buffer(uri)
  if buffer then
    graph.refresh(buffer)
    if has_started or not is_running then
      decorations.refresh_lenses(buffer)
    end
  end
end

---A server that dies reports no end for its runs.
---@param client_id integer
function M.on_server_exit(client_id)
  for uri, id in pairs(running) do
    if id == client_id then
      running[uri] = nil
    end
  end
end

return M
