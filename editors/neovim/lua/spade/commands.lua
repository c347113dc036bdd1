local graph = require("spade.graph")
local log = require("spade.log")
local run = require("spade.run")
local server = require("spade.server")

local M = {}

---Wraps an action on the current pipeline, which in a graph's window is the one that it shows.
---@param action fun(buffer: integer, arguments: string[])
local function on_pipeline(action)
  return function(command)
    local buffer = graph.source() or vim.api.nvim_get_current_buf()
    if not server.client(buffer) then
      server.notify("the server is not attached to this buffer. See :checkhealth spade", vim.log.levels.ERROR)
    elseif vim.b[buffer].spade_kind ~= "pipeline" then
      server.notify("this buffer is not a pipeline. Name the file *.spade.yaml if it is one.", vim.log.levels.ERROR)
    else
      action(buffer, command.fargs)
    end
  end
end

---@param buffer integer
---@return string?
local function id_at_cursor(buffer)
  local line, in_graph = vim.fn.line(".") - 1, graph.source() ~= nil
  local block = vim.iter(server.graph_now(buffer).blocks):rfind(function(block)
    if in_graph then
      return block.outlineLine == line
    end
    return block.range.start.line <= line
  end)
  return block and block.id
end

---@param buffer integer
---@param arguments string[] Each as `name=value`
local function run_whole(buffer, arguments)
  local params = vim.empty_dict()
  for _, argument in ipairs(arguments) do
    local name, value = argument:match("^([^=]+)=(.*)$")
    if not name then
      return server.notify("give a parameter as name=value, not " .. argument, vim.log.levels.ERROR)
    end
    params[name] = value
  end
  run.start(buffer, { params = params })
end

---@param buffer integer
---@param arguments string[] A block's id, or nothing for the block at the cursor
local function run_until(buffer, arguments)
  local target = arguments[1] or id_at_cursor(buffer)
  if target then
    run.start(buffer, { ["until"] = target })
  else
    server.notify("put the cursor in a block, or name one.", vim.log.levels.ERROR)
  end
end

local function current_graph()
  return server.graph_now(graph.source() or vim.api.nvim_get_current_buf())
end

---@param typed string
---@return string[]
local function complete_param(typed)
  local names = vim.iter(current_graph().params or {}):map(function(param)
    return vim.startswith(param.name, typed) and param.name .. "=" or nil
  end)
  return names:totable()
end

---@param typed string
---@return string[]
local function complete_id(typed)
  local ids = vim.iter(current_graph().blocks):map(function(block)
    return block.id:find(typed, 1, true) and block.id or nil
  end)
  return ids:totable()
end

function M.define()
  local define = vim.api.nvim_create_user_command
  define("SpadeRun", on_pipeline(run_whole), { desc = "Run this pipeline", nargs = "*", complete = complete_param })
  define("SpadeRunUntil", on_pipeline(run_until), { desc = "Run up to a block", nargs = "?", complete = complete_id })
  define("SpadeCancel", run.cancel, { desc = "Cancel this pipeline's run, or else all runs" })
  define("SpadeLog", log.open, { desc = "Show the log of runs" })
  define("SpadeGraph", on_pipeline(graph.open), { desc = "Show this pipeline's graph" })
end

return M
