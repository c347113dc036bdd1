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

---@type { source: integer, buffer: integer, blocks: spade.Block[], stale: boolean?, is_whole: boolean? }?
local view

---@param block spade.Block
---@return [string, string][]
local function annotations(block)
  local chunks = {}
  local run = block.run
  if run then
    local is_doubtful = not run.error and (run.partial or #(run.outOfDate or {}) > 0)
    local text = " " .. run.text .. (run.error and ": " .. run.error or "")
    table.insert(chunks, { text, is_doubtful and "DiagnosticWarn" or STATE_HIGHLIGHTS[run.state] })
    for _, message in ipairs(run.warnings or {}) do
      table.insert(chunks, { " " .. message, SEVERITY_HIGHLIGHTS.warning })
    end
  end
  for _, problem in ipairs(block.problems) do
    table.insert(chunks, { " " .. problem.message:match("[^\n]*"), SEVERITY_HIGHLIGHTS[problem.severity] })
  end
  return chunks
end

---@param buffer integer
---@param fault? { range: lsp.Range }
---@param is_earlier_graph boolean
local function mark_syntax_error(buffer, fault, is_earlier_graph)
  local state = is_earlier_graph and "This is the graph from before it." or "Blocks and wires may be missing."
  local text = fault and ("%%#DiagnosticError#Line %d has a syntax error. %s"):format(fault.range.start.line + 1, state)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0].winbar = text or ""
  end
end

local function draw()
  local drawn = assert(view)
  drawn.stale = false
  server.graph(drawn.source, function(graph)
    if view ~= drawn or not vim.api.nvim_buf_is_loaded(drawn.buffer) then
      return
    end
    local fault = graph and graph.syntaxError
    mark_syntax_error(drawn.buffer, fault, drawn.is_whole == true)
    -- What is read around a syntax error is not the pipeline, so the drawing stays as it was.
    if fault and drawn.is_whole then
      return
    end
    drawn.is_whole = graph and not fault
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
  vim.keymap.set("n", "r", "<Cmd>SpadeResult<CR>", { buffer = view.buffer, desc = "Show this block's result" })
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
