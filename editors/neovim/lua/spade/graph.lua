---The graph as text in a split, which follows edits and runs.
local scratch = require("spade.scratch")
local server = require("spade.server")

local M = {}

---Keystrokes and run statuses come faster than the graph is worth redrawing.
local REFRESH_MS = 100
local STATE_HIGHLIGHTS = {
  waiting = "Comment",
  running = "DiagnosticInfo",
  done = "DiagnosticOk",
  cached = "DiagnosticOk",
  failed = "DiagnosticError",
  stopped = "Comment",
}
local SEVERITY_HIGHLIGHTS = { error = "DiagnosticError", warning = "DiagnosticWarn" }

local namespace = vim.api.nvim_create_namespace("spade.graph")

---@type { source: integer, buffer: integer, blocks: spade.Block[], stale: boolean? }?
local view

---@param block spade.Block
---@return [string, string][]
local function annotations(block)
  local chunks = {}
  if block.run then
    local is_partial = block.run.partial and block.run.state ~= "failed"
    table.insert(
      chunks,
      { " " .. block.run.text, is_partial and "DiagnosticWarn" or STATE_HIGHLIGHTS[block.run.state] }
    )
  end
  for _, problem in ipairs(block.problems) do
    table.insert(chunks, { " " .. problem.message:match("[^\n]*"), SEVERITY_HIGHLIGHTS[problem.severity] })
  end
  return chunks
end

local function draw()
  local drawn = assert(view)
  drawn.stale = false
  server.graph(drawn.source, function(graph)
    if view ~= drawn or not vim.api.nvim_buf_is_loaded(drawn.buffer) then
      return
    end
    drawn.blocks = graph and graph.blocks or {}
    vim.api.nvim_buf_clear_namespace(drawn.buffer, namespace, 0, -1)
    scratch.write(drawn.buffer, 0, graph and graph.outline or "The pipeline is no longer open.")
    for _, block in ipairs(drawn.blocks) do
      vim.api.nvim_buf_set_extmark(drawn.buffer, namespace, block.outlineLine, 0, { virt_text = annotations(block) })
    end
  end)
end

---Goes to the block on the cursor's line, or the nearest above it.
local function jump()
  local source, line, nearest = assert(view).source, vim.fn.line(".") - 1, nil
  for _, block in ipairs(view.blocks) do
    if block.outlineLine <= line and (not nearest or block.outlineLine > nearest.outlineLine) then
      nearest = block
    end
  end
  if nearest and vim.api.nvim_buf_is_loaded(source) then
    local window = vim.fn.bufwinid(source)
    vim.api.nvim_set_current_win(window ~= -1 and window or vim.api.nvim_open_win(source, false, { split = "left" }))
    vim.api.nvim_win_set_cursor(0, { server.position(source, nearest.range) })
  end
end

---@param source integer The pipeline's buffer
function M.open(source)
  view = { source = source, buffer = scratch.buffer("graph"), blocks = {} }
  vim.keymap.set("n", "<CR>", jump, { buffer = view.buffer, desc = "Go to this block" })
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("spade.graph", {}),
    buffer = source,
    callback = function()
      M.refresh(source)
    end,
  })
  scratch.focus(view.buffer, { split = "right" })
  draw()
end

---@param source integer
function M.refresh(source)
  if view and view.source == source and not view.stale and #vim.fn.win_findbuf(view.buffer) > 0 then
    view.stale = true
    vim.defer_fn(draw, REFRESH_MS)
  end
end

---The pipeline's buffer, when the cursor is in its graph.
---@return integer?
function M.source()
  local in_graph = view and view.buffer == vim.api.nvim_get_current_buf()
  return in_graph and vim.api.nvim_buf_is_loaded(view.source) and view.source or nil
end

return M
