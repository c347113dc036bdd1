---Runs the tests against the real server: nvim --headless --clean -n -l main.lua [part of a test's name]
local here = vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p"))
local plugin = vim.fs.dirname(here)
package.path = here .. "/?.lua;" .. package.path
vim.opt.runtimepath:prepend(plugin)
assert(vim.fn.executable("spade-lsp") == 1, "spade-lsp is not on PATH")

local editor = require("editor")
vim.env.SPADE_DIR = vim.fn.tempname()
vim.o.showmode = false
vim.opt.shortmess:append("c")
vim.notify = function(message)
  table.insert(editor.notifications, message)
end
require("spade").setup({
  settings = { ignore = { "not-portable" }, run = { env = {}, timeout = { "1h", "@stall=0.2" } } },
})

---Each test gets a repository, and so a server, of its own. Its name would trip a careless Ex command.
local function enter_workspace()
  local workspace = vim.fs.joinpath(vim.fn.tempname(), "my größe | 100% #1")
  vim.fn.mkdir(workspace .. "/.git", "p")
  assert(vim.system({ "cp", "-R", vim.fs.dirname(plugin) .. "/fixtures/.", workspace }):wait().code == 0)
  vim.api.nvim_set_current_dir(workspace)
end

local function leave_workspace()
  editor.stop_servers()
  vim.cmd("silent only | silent %bwipeout!")
  vim.fn.setqflist({}, "f")
  editor.notifications = {}
end

for name in vim.fs.dir(here .. "/tests") do
  dofile(vim.fs.joinpath(here, "tests", name))
end

local failed = 0
for _, test in ipairs(require("suite").tests) do
  if test.name:find(arg[1] or "", 1, true) then
    enter_workspace()
    vim.v.errmsg = ""
    local passed, reason = pcall(function()
      test.body()
      -- Errors in callbacks only leave a message.
      editor.equal(vim.v.errmsg, "")
    end)
    io.stdout:write(passed and "ok      " or "FAILED  ", test.name, "\n", passed and "" or reason .. "\n")
    failed = failed + (passed and 0 or 1)
    leave_workspace()
  end
end
vim.cmd.cquit({ count = math.min(failed, 1) })
