local M = {}

---@class spade.Options
---@field cmd? string[] The server's command line
---@field settings? table The server's settings: |spade-settings|
---@field lenses? boolean Show code lenses in pipelines
---@field hints? boolean Show inlay hints, and with them the sizes of tables and the state of a run, in pipelines

---@type spade.Options
M.options = { lenses = true, hints = true }

---Enables the server for YAML buffers, and defines the commands.
---@param options? spade.Options
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    vim.notify("Spade needs Neovim 0.11 or newer.", vim.log.levels.ERROR)
    return
  end
  options = options or {}
  local types = { cmd = "table", settings = "table", lenses = "boolean", hints = "boolean" }
  for name, value in pairs(options) do
    if not types[name] then
      error(("Spade has no option `%s`. The options are cmd, settings, lenses and hints."):format(name), 2)
    end
    vim.validate(name, value, types[name])
  end
  M.options = vim.tbl_extend("force", M.options, options)

  vim.lsp.config("spade", { cmd = options.cmd, settings = options.settings and { spade = options.settings } })
  vim.lsp.enable("spade")
  require("spade.commands").define()
end

return M
