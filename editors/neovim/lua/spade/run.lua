---Starts and cancels runs, and passes their events on to the log, the graph and the quickfix list.
local decorations = require("spade.decorations")
local graph = require("spade.graph")
local log = require("spade.log")
local quickfix = require("spade.quickfix")
local server = require("spade.server")

local M = {}

---@class spade.Failure
---@field message string
---@field block? string
---@field keys string[]
---@field stderr_tail string
---@field logs? string

---The failures of each run in progress, by document URI.
---@type table<string, spade.Failure[]>
local failures = {}

---@param buffer integer
---@param options? { until: string }
function M.start(buffer, options)
  local client = server.client(buffer)
  if client then
    server.execute(client, "spade.run", { vim.uri_from_bufnr(buffer), options }, buffer)
  end
end

function M.cancel()
  if vim.tbl_isempty(failures) then
    return server.notify("nothing is running.")
  end
  local uri = vim.uri_from_bufnr(graph.source() or 0)
  for _, client in ipairs(vim.lsp.get_clients({ name = "spade" })) do
    server.execute(client, "spade.cancel", failures[uri] and { uri } or {})
  end
end

---@param name string
---@param finished { status: string, seconds: number, out: string? }
---@param failure? spade.Failure
local function announce(name, finished, failure)
  if finished.status == "succeeded" then
    local results = finished.out and (" Results are in " .. vim.fn.fnamemodify(finished.out, ":~:.")) or ""
    server.notify(("%s done in %.1f s.%s"):format(name, finished.seconds, results))
  elseif finished.status == "failed" then
    -- The quickfix list has the cause; a second line here would wait for Enter.
    local place = failure and failure.block and (" at " .. failure.block) or ""
    server.notify(("%s failed%s."):format(name, place), vim.log.levels.WARN)
  else
    server.notify(name .. " cancelled.")
  end
end

---@param params { uri: string, event: table, text: string }
function M.on_event(params)
  local uri, event = params.uri, server.without_nulls(params.event)
  local name, buffer = vim.fs.basename(vim.uri_to_fname(uri)), server.buffer(uri)
  failures[uri] = failures[uri] or {}

  if event.event == "started" then
    log.append(("── %s ──"):format(name))
    quickfix.clear(uri)
    failures[uri] = {} -- A server that died never finished its run.
  elseif event.event == "failure" then
    table.insert(failures[uri], event)
  elseif event.event == "finished" then
    quickfix.show(uri, failures[uri])
    announce(name, event, failures[uri][1])
    failures[uri] = nil
  end
  log.append(params.text)

  if buffer then
    graph.refresh(buffer)
    if event.event == "started" or event.event == "finished" then
      decorations.refresh_lenses(buffer)
    end
  end
end

return M
