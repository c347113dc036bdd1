---What differs on Windows, with Neovim told that it runs there.
local editor = require("editor")
local platform = require("spade.platform")
local scratch = require("spade.scratch")
local test = require("suite").test

---@param machine { path: string?, shell: string?, programs: string[]? }
---@param action fun(argument: string): string
---@param argument string
---@return string
local function on_windows(machine, action, argument)
  local has, exepath, path, shell = vim.fn.has, vim.fn.exepath, vim.env.PATH, vim.o.shell
  vim.fn.has = function(feature)
    return feature == "win32" and 1 or has(feature)
  end
  vim.fn.exepath = function(name)
    return vim.list_contains(machine.programs, name .. ".exe") and name .. ".exe" or ""
  end
  vim.env.PATH, vim.o.shell = machine.path or path, machine.shell or shell
  local succeeded, result = pcall(action, argument)
  vim.fn.has, vim.fn.exepath, vim.env.PATH, vim.o.shell = has, exepath, path, shell
  assert(succeeded, result)
  return result
end

test("on Windows the server is never taken from the current folder", function()
  local machine = { path = '.;C:/Windows;"D:/My Tools"', programs = { "spade-lsp.exe", "./spade-lsp.exe" } }
  editor.equal(on_windows(machine, platform.program, "spade-lsp"), vim.fs.normalize("~/.local/bin/spade-lsp"))
  table.insert(machine.programs, "D:/My Tools/spade-lsp.exe")
  editor.equal(on_windows(machine, platform.program, "spade-lsp"), "D:/My Tools/spade-lsp.exe")
end)

test("on Windows a script is quoted for the user's shell", function()
  local script = "Ana's work/repeat.cmd"
  editor.equal(on_windows({ shell = "cmd.exe" }, platform.command_line, script), [["Ana's work\repeat.cmd"]])
  editor.equal(on_windows({ shell = "pwsh" }, platform.command_line, script), [[& 'Ana''s work/repeat.cmd']])
end)

test("text with the line ends of Windows shows no ^M", function()
  local buffer = scratch.buffer("log")
  scratch.write(buffer, 0, "one\r\ntwo\r\n")
  editor.equal(editor.text(buffer), "one\ntwo")
end)
