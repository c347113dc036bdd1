---Read-only buffers for the log, the graph and a result.
local M = {}

---@type table<string, integer>
local buffers = {}

---@param name string
---@return integer
function M.buffer(name)
  local buffer = buffers[name]
  if buffer and vim.api.nvim_buf_is_loaded(buffer) then
    return buffer
  elseif buffer and vim.api.nvim_buf_is_valid(buffer) then
    -- :bdelete leaves an unloaded buffer that still holds the name.
    vim.api.nvim_buf_delete(buffer, { force = true })
  end
  buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, "spade://" .. name)
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].filetype = "spade" .. name
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close" })
  buffers[name] = buffer
  return buffer
end

---Replaces the lines from `first`, counted from 0, to the end.
---@param buffer integer
---@param first integer
---@param text string
function M.write(buffer, first, text)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, first, -1, false, vim.split(text, "\r?\n", { trimempty = true }))
  vim.bo[buffer].modifiable = false
end

---Moves to the buffer's window, opening one if there is none.
---@param buffer integer
---@param placement vim.api.keyset.win_config
function M.focus(buffer, placement)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    window = vim.api.nvim_open_win(buffer, false, placement)
    vim.wo[window][0].wrap = false
    vim.wo[window][0].number = false
    vim.wo[window][0].relativenumber = false
  end
  vim.api.nvim_set_current_win(window)
end

return M
