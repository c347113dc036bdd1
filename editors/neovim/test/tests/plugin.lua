---The plug-in's setup, health check and help.
local editor = require("editor")
local test = require("suite").test

test("another tool's YAML is left alone", function()
  local buffer = editor.open("other.yaml")
  editor.equal(vim.b.spade_kind, "other")
  editor.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }), false)
  vim.cmd.SpadeRun()
  editor.await_notification("not a pipeline")
end)

test("a mistyped option is named", function()
  local _, reason = pcall(require("spade").setup, { hint = false })
  editor.contains(reason, "no option `hint`")
end)

test("the health check reports the server, or that it is missing", function()
  local function report()
    vim.cmd("silent checkhealth spade")
    editor.await_text("setup() was called")
    local text = editor.text()
    vim.cmd.bwipeout()
    return text
  end
  editor.contains(report(), "OK spade-lsp")
  local path = vim.env.PATH
  vim.env.PATH = vim.fn.getcwd()
  local without_server = report()
  vim.env.PATH = path
  editor.contains(without_server, "`spade-lsp` was not found")

  local has = vim.fn.has
  editor.equal(without_server:find("bubblewrap") ~= nil, has("linux") == 1)
  vim.fn.has = function(feature)
    return feature == "linux" and 0 or has(feature)
  end
  local elsewhere = report()
  vim.fn.has = has
  editor.equal(elsewhere:find("bubblewrap"), nil)
end)

test("every command has help", function()
  vim.fn.mkdir("doc")
  vim.uv.fs_copyfile(vim.api.nvim_get_runtime_file("doc/spade.txt", false)[1], "doc/spade.txt")
  vim.cmd.helptags("doc")
  local tags = table.concat(vim.fn.readfile("doc/tags"), "\n")
  local commands = vim.fn.getcompletion("Spade", "command")
  editor.equal(commands, { "SpadeCancel", "SpadeGraph", "SpadeLog", "SpadeResult", "SpadeRun", "SpadeRunUntil" })
  for _, command in ipairs(commands) do
    editor.contains(tags, ":" .. command .. "\t")
  end
end)
