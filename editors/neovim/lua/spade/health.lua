local M = {}

local TIMEOUT_MS = 30000

---@param command string[]
local function check_server(command)
  local program = vim.fn.exepath(command[1])
  if program == "" then
    return vim.health.error(("`%s` was not found"):format(command[1]), {
      "In a clone of spade-lsp, run `uv tool install .` or `pipx install .`",
      "Or name the program: require('spade').setup({ cmd = { '/path/to/spade-lsp', 'serve' } })",
    })
  end
  -- The command may have a launcher in front, as in `python -m spade_lsp serve`.
  local launcher = vim.list_slice(command, 1, math.max(1, (vim.fn.index(command, "serve"))))
  local result = vim.system(vim.list_extend(launcher, { "--version" }), { text = true }):wait(TIMEOUT_MS)
  if result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), program))
  else
    vim.health.error(("%s does not start: %s"):format(program, vim.trim(result.stderr or "")))
  end
end

function M.check()
  vim.health.start("Spade")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Spade needs Neovim 0.11 or newer")
  end
  if vim.fn.exists(":SpadeRun") == 2 then
    vim.health.ok("setup() was called")
  else
    vim.health.error("setup() was not called", "Add require('spade').setup() to your configuration")
  end

  local command = vim.lsp.config.spade.cmd
  if type(command) == "table" then
    check_server(command)
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "spade" })) do
    vim.health.info(("Running for %s"):format(client.root_dir or "files outside a repository"))
  end

  if vim.fn.has("linux") == 0 then
    return
  elseif vim.fn.executable("bwrap") == 1 then
    vim.health.ok("bubblewrap is installed, to confine blocks")
  else
    vim.health.info("bubblewrap is not installed, so blocks run unconfined")
  end
end

return M
