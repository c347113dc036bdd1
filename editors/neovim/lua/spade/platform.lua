---All that differs on Windows.
local M = {}

local function is_windows()
  return vim.fn.has("win32") == 1
end

---What to start in order to get a program from PATH.
---On Windows, Neovim 0.11 would look for a bare name in the current folder first.
---@param name string
---@return string
function M.program(name)
  if not is_windows() then
    return name
  end
  for folder in vim.gsplit((vim.env.PATH or ""):gsub('"', ""), ";") do
    local is_absolute = folder:match("^%a:[\\/]") or folder:match("^[\\/][\\/]")
    local found = is_absolute and vim.fn.exepath(vim.fs.joinpath(folder, name)) or ""
    if found ~= "" then
      return found
    end
  end
  -- Where uv and pipx put it.
  return vim.fs.joinpath(vim.fs.normalize("~/.local/bin"), name)
end

---What the user types into their shell to run a script.
---@param script string
---@return string
function M.command_line(script)
  local shell = vim.o.shell:lower()
  if shell:find("pwsh") or shell:find("powershell") then
    return ("& '%s'"):format(script:gsub("'", "''"))
  elseif is_windows() and shell:find("cmd") then
    return ('"%s"'):format(script:gsub("/", "\\"))
  end
  return vim.fn.shellescape(script)
end

return M
