---Turns on lenses, hints and snippets in our files, and leaves other YAML as the user configured it.
local server = require("spade.server")

local M = {}

---@param buffer integer
---@return boolean
local function wants_lenses(buffer)
  return require("spade").options.lenses == true and vim.b[buffer].spade_kind == "pipeline"
end

---@param params { uri: string, kind: "pipeline"|"manifest"|"other" }
---@param client_id integer
function M.on_document_kind(params, client_id)
  local buffer = server.buffer(params.uri)
  if not buffer then
    return
  end
  vim.b[buffer].spade_kind = params.kind
  if params.kind ~= "other" then
    -- Otherwise Neovim 0.11 inserts a snippet's label. A user's own call came earlier, on LspAttach, and stands.
    vim.lsp.completion.enable(true, client_id, buffer)
  end
  if params.kind == "pipeline" and require("spade").options.hints then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
  if not wants_lenses(buffer) then
    return
  elseif vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  -- Neovim 0.11 leaves it to us to keep lenses current.
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = vim.api.nvim_create_augroup("spade.lenses." .. buffer, {}),
    buffer = buffer,
    callback = function()
      M.refresh_lenses(buffer)
    end,
  })
  M.refresh_lenses(buffer)
end

---Needed when Run turns into Cancel: 0.11 has no `codeLens/refresh`, and 0.12 ignores it after the first edit.
---@param buffer integer
function M.refresh_lenses(buffer)
  local filter = { bufnr = buffer }
  if not vim.lsp.codelens.enable then
    if wants_lenses(buffer) then
      vim.lsp.codelens.refresh(filter)
    end
  elseif vim.lsp.codelens.is_enabled(filter) then
    vim.lsp.codelens.enable(false, filter)
    vim.lsp.codelens.enable(true, filter)
  end
end

return M
