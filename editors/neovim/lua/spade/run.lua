---Starts and cancels runs, and shows the server's status of each in the log, the graph and the quickfix list.
local decorations = require("spade.decorations")
local graph = require("spade.graph")
local log = require("spade.log")
local quickfix = require("spade.quickfix")
local result = require("spade.result")
local server = require("spade.server")
local unsaved = require("spade.unsaved")

local M = {}

---@class spade.RunStatus
---@field uri string
---@field state "running"|"succeeded"|"failed"|"cancelled"
---@field headline string
---@field log string
---@field out? string
---@field failures spade.Failure[]
---@field earlierFailures? spade.Failure[]
---@field warnings? integer
---@field dryRun? boolean

---The id of the client that runs each document, by URI.
---@type table<string, integer>
local running = {}

---Those that still stand, by URI.
---@type table<string, spade.Failure[]>
local failures = {}

---@param status spade.RunStatus
---@return spade.Failure[]
local function all_failures(status)
  return vim.list_extend(vim.list_slice(status.failures), status.earlierFailures or {})
end

---@param uri string
---@param refusal { message: string, range?: lsp.Range, alreadyRunning: boolean }
local function explain(uri, refusal)
  if refusal.range then
    quickfix.show(uri, { { headline = refusal.message, range = refusal.range, stderr = {} } }, true)
    server.notify_briefly(refusal.message, vim.log.levels.ERROR)
  elseif refusal.message ~= "" then
    server.notify(refusal.message, not refusal.alreadyRunning and vim.log.levels.ERROR or nil)
  end
end

---@param buffer integer
---@param options spade.RunOptions
function M.start(buffer, options)
  local client, uri = server.client(buffer), vim.uri_from_bufnr(buffer)
  if not client then
    return
  end
  unsaved.offer_to_save(client, buffer, options, function()
    server.execute(client, "spade.run", { uri, options }, buffer, function(answer)
      return answer.refusal and explain(uri, answer.refusal)
    end)
  end)
end

---@param buffer integer
---@return spade.Failure[]
function M.failures(buffer)
  return failures[vim.uri_from_bufnr(buffer)] or {}
end

---Outside a pipeline, such as in the log, it cancels a run if there is only one.
---@param buffer integer
---@param all boolean
function M.cancel(buffer, all)
  local uri, uris = vim.uri_from_bufnr(buffer), vim.tbl_keys(running)
  if #uris == 0 then
    return server.notify("nothing is running.")
  elseif running[uri] and not all then
    uris = { uri }
  elseif not all and (#uris > 1 or vim.b[buffer].spade_kind == "pipeline") then
    return server.notify("this buffer is not running. :SpadeCancel! cancels all runs.")
  end
  for _, each in ipairs(uris) do
    server.execute(assert(vim.lsp.get_client_by_id(running[each])), "spade.cancel", { each })
  end
end

---The quickfix list has the whole of a failure.
---@param status spade.RunStatus
local function announce(status)
  local own_error = status.failures[1] and status.failures[1].error
  if own_error then
    return server.notify_briefly(status.headline .. ": " .. own_error, vim.log.levels.WARN)
  end
  local results = status.out and (" Results are in " .. vim.fn.fnamemodify(status.out, ":~:.")) or ""
  local has_problems = status.state == "failed" or (status.warnings or 0) > 0 or #all_failures(status) > 0
  server.notify(status.headline .. "." .. results, has_problems and vim.log.levels.WARN or nil)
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
    failures[uri] = all_failures(status)
    quickfix.show(uri, failures[uri], #status.failures > 0)
  end
  if not is_running then
    announce(status)
  end

  local buffer = server.buffer(uri)
  if buffer then
    graph.refresh(buffer)
    if has_started or not is_running then
      decorations.refresh_lenses(buffer)
      result.refresh(buffer)
    end
  end
end

---Such as after a run in a terminal, or on opening a pipeline that has run before.
---@param uri string
function M.on_results_changed(uri)
  local buffer = server.buffer(uri)
  local client = buffer and server.client(buffer)
  if buffer and client then
    graph.refresh(buffer)
    result.refresh(buffer)
    client:request("spade/lastRun", { uri = uri }, function(_, answer)
      local status = server.without_nulls(answer)
      failures[uri] = type(status) == "table" and all_failures(status) or nil
    end, buffer)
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
