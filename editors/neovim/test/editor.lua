---What the tests do in the editor, and how they wait for it.
local M = {}

---Generous, because a loaded machine must not fail a test. A passing one never waits this long.
local PATIENCE_MS = tonumber(vim.env.SPADE_TEST_PATIENCE_MS) or 120000

---@type string[]
M.notifications = {}

---Waits until `probe` gives something, and returns that.
---@generic T
---@param what string
---@param probe fun(): T?
---@return T
function M.eventually(what, probe)
  local result
  vim.wait(PATIENCE_MS, function()
    result = probe()
    return result and true or false
  end, 25)
  return result or error(("never saw %s; notifications: %s"):format(what, vim.inspect(M.notifications)), 2)
end

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

---@param text string
---@param part string
function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, text), 2)
  end
end

---@param name string
---@return integer buffer
function M.open(name)
  local buffer = vim.fn.bufadd(name)
  vim.api.nvim_set_current_buf(buffer)
  M.eventually("the kind of " .. name, function()
    return vim.b[buffer].spade_kind
  end)
  return buffer
end

---@param buffer? integer
---@return string
function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), "\n")
end

---@param part string
---@param buffer? integer
function M.await_text(part, buffer)
  M.eventually(part, function()
    return M.text(buffer):find(part, 1, true)
  end)
end

---Puts the cursor on the first occurrence of `text`, and returns its line from 0.
---@param text string
---@return integer
function M.go_to(text)
  vim.fn.cursor(1, 1)
  local line = vim.fn.search("\\V" .. text, "c")
  assert(line > 0, "no " .. text .. " in the buffer")
  return line - 1
end

---@param keys string
function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

---Types `keys`, which end in Insert mode, and accepts the completion `label`. Returns all that were offered.
---@param keys string
---@param label string
---@return string[]
function M.complete(keys, label)
  local offered = {}
  vim.o.completeopt = "menuone,noselect"
  -- The wait is itself a key, because Insert mode ends when the typed keys run out.
  vim.keymap.set("i", "<F2>", function()
    M.eventually("the menu", function()
      return vim.fn.pumvisible() == 1
    end)
    for _, item in ipairs(vim.fn.complete_info({ "items" }).items) do
      table.insert(offered, item.abbr)
    end
    vim.api.nvim_feedkeys(vim.keycode("<C-n>"):rep(vim.fn.index(offered, label) + 1), "in", false)
  end, { buffer = true })
  M.type(keys .. "<C-x><C-o><F2><C-y>")
  M.type("<Esc>")
  return offered
end

---Applies the first code action at the cursor whose title holds `part`.
---@param part string
function M.act(part)
  vim.ui.select = function(choices, _, choose)
    choose(vim.iter(choices):find(function(choice)
      return choice.action.title:find(part, 1, true)
    end))
  end
  vim.lsp.buf.code_action()
end

---Returns the text of the hover at the cursor.
---@return string
function M.hover()
  vim.lsp.buf.hover()
  local popup = M.eventually("the hover", function()
    return vim.b.lsp_floating_preview
  end)
  return M.text(vim.api.nvim_win_get_buf(popup))
end

function M.stop_servers()
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  M.eventually("the server's exit", function()
    return #vim.lsp.get_clients() == 0
  end)
end

function M.await_no_diagnostics()
  M.eventually("no diagnostics", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

---@param code string
---@return vim.Diagnostic
function M.diagnostic(code)
  return M.eventually("the diagnostic " .. code, function()
    return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
      return diagnostic.code == code
    end)
  end)
end

---@param part string
function M.await_notification(part)
  M.eventually("the notification " .. part, function()
    return table.concat(M.notifications, "\n"):find(part, 1, true)
  end)
end

---Waits for an inlay hint that holds `part`, and returns its line from 0.
---@param part string
---@return integer
function M.hint_line(part)
  local found = M.eventually("the hint " .. part, function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):find(function(item)
      return vim.inspect(item.inlay_hint.label):find(part, 1, true)
    end)
  end)
  return found.inlay_hint.position.line
end

---@param command string
---@return lsp.CodeLens
function M.lens(command)
  return M.eventually("a lens for " .. command, function()
    local items = vim.lsp.codelens.get(vim.fn.has("nvim-0.12") == 1 and { bufnr = 0 } or 0)
    local lenses = vim.iter(items):map(function(item)
      return item.lens or item
    end)
    return lenses:find(function(lens)
      return lens.command.command == command
    end)
  end)
end

---@param command string
function M.use_lens(command)
  local lens = M.lens(command)
  vim.fn.cursor(lens.range.start.line + 1, 1)
  vim.ui.select = function(choices, _, choose)
    choose(vim.iter(choices):find(function(choice)
      return vim.deep_equal(choice.lens.command, lens.command)
    end))
  end
  vim.lsp.codelens.run()
end

return M
