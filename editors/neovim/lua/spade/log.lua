---What runs have reported, in a buffer.
local scratch = require("spade.scratch")

local M = {}

---@param text string
function M.append(text)
  if text == "" then
    return
  end
  local buffer = scratch.buffer("log")
  local last = vim.api.nvim_buf_line_count(buffer)
  local is_empty = last == 1 and vim.api.nvim_buf_get_lines(buffer, 0, 1, true)[1] == ""
  scratch.write(buffer, is_empty and 0 or last, text)
  -- A window follows the log, unless its cursor was moved up to read.
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if vim.api.nvim_win_get_cursor(window)[1] == last then
      vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
    end
  end
end

function M.open()
  local buffer = scratch.buffer("log")
  scratch.focus(buffer, { split = "below", win = -1, height = 12 })
  vim.api.nvim_win_set_cursor(0, { vim.api.nvim_buf_line_count(buffer), 0 })
end

---Opens the log without taking the cursor from the user, who may be typing.
function M.show()
  local window = vim.api.nvim_get_current_win()
  M.open()
  vim.api.nvim_set_current_win(window)
end

return M
