local arguments = require("spade.arguments")
local graph = require("spade.graph")
local log = require("spade.log")
local result = require("spade.result")
local run = require("spade.run")
local server = require("spade.server")

local M = {}

---In the window of a graph or a result, it is the one that they belong to.
---@return integer
local function current_pipeline()
  return graph.source() or result.source() or vim.api.nvim_get_current_buf()
end

---Wraps an action on the current pipeline.
---@param action fun(buffer: integer, words: string[])
local function on_pipeline(action)
  return function(command)
    local buffer = current_pipeline()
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
  if result.source() then
    return result.block()
  end
  local line, in_graph = vim.fn.line(".") - 1, graph.source() ~= nil
  local block = vim.iter(server.graph_now(buffer).blocks):rfind(function(block)
    if in_graph then
      return block.outlineLine == line
    end
    return (block.firstLine or block.range.start.line) <= line
  end)
  return block and block.id
end

---@param buffer integer
---@param words string[]
local function run_whole(buffer, words)
  local options, problem = arguments.parse(words)
  if not options then
    return server.notify(problem, vim.log.levels.ERROR)
  end
  run.start(buffer, options)
end

---@param buffer integer
---@param words string[] Without an id, it is the block at the cursor
local function run_until(buffer, words)
  local options, problem = arguments.parse(words, true)
  if not options then
    return server.notify(problem, vim.log.levels.ERROR)
  end
  options["until"] = options["until"] or id_at_cursor(buffer)
  if options["until"] then
    run.start(buffer, options)
  else
    server.notify("put the cursor in a block, or name one.", vim.log.levels.ERROR)
  end
end

---@param buffer integer
---@param words string[] Without an id, it is the block at the cursor
local function show_result(buffer, words)
  local id = words[1] or id_at_cursor(buffer)
  if id then
    result.open(buffer, id)
  else
    server.notify("put the cursor in a block, or name one.", vim.log.levels.ERROR)
  end
end

local function current_graph()
  return server.graph_now(current_pipeline())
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
    return not vim.startswith(typed, "-") and block.id:find(typed, 1, true) and block.id or nil
  end)
  return ids:totable()
end

---@param complete_word fun(typed: string): string[]
local function with_options(complete_word)
  return function(typed, line, cursor)
    local before = line:sub(1, cursor - #typed)
    local options = arguments.complete_option(typed, before, current_graph(), run.failures(current_pipeline()))
    return vim.list_extend(complete_word(typed), options)
  end
end

function M.define()
  local define = vim.api.nvim_create_user_command
  define(
    "SpadeRun",
    on_pipeline(run_whole),
    { desc = "Run this pipeline", nargs = "*", complete = with_options(complete_param) }
  )
  define(
    "SpadeRunUntil",
    on_pipeline(run_until),
    { desc = "Run up to a block", nargs = "*", complete = with_options(complete_id) }
  )
  define("SpadeCancel", function(command)
    run.cancel(current_pipeline(), command.bang)
  end, { desc = "Cancel this pipeline's run, or with ! all runs", bang = true })
  define(
    "SpadeResult",
    on_pipeline(show_result),
    { desc = "Show a block's result", nargs = "?", complete = complete_id }
  )
  define("SpadeLog", log.open, { desc = "Show the log of runs" })
  define("SpadeGraph", on_pipeline(graph.open), { desc = "Show this pipeline's graph" })
end

return M
