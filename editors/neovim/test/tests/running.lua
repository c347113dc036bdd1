---Runs, their failures and their options.
local editor = require("editor")
local test = require("suite").test

test("the ambiguous join is marked, fixed, run unsaved, and its table shown", function()
  editor.open("join.spade.yaml")
  local diagnostic = editor.diagnostic("ambiguous-match")
  editor.contains(diagnostic.message, "ambiguous type match")

  vim.fn.cursor(diagnostic.lnum + 1, diagnostic.col + 1)
  editor.act("@counties as left")
  editor.await_text("as: right")
  editor.await_no_diagnostics()

  vim.cmd.SpadeRun()
  editor.await_notification("join.spade.yaml done in")
  editor.equal(vim.bo.modified, true)
  editor.equal(#vim.fn.glob("results/**/joined/result/result.parquet", false, true), 1)
  editor.hint_line("done in")

  editor.go_to("@joined")
  local hover = editor.hover()
  editor.contains(hover, "Last run")
  editor.contains(hover, "Southport")

  vim.cmd.SpadeLog()
  editor.contains(editor.text(), "── join.spade.yaml ──")
  editor.contains(editor.text(), "joined")
end)

test("a failure lands on its block and in the quickfix list, and outlasts a run that leaves it out", function()
  local buffer = editor.open("failing.spade.yaml")
  local line = editor.go_to("@break")
  editor.use_lens("spade.run")
  editor.await_notification("failing.spade.yaml failed at @break")
  editor.equal(editor.diagnostic("run-failed").lnum, line)
  local items = editor.eventually("the quickfix list", function()
    return #vim.fn.getqflist() > 0 and vim.fn.getqflist()
  end)
  editor.equal({ items[1].bufnr, items[1].lnum }, { buffer, line + 1 })
  editor.contains(items[2].text, "the tile is torn")
  editor.equal(vim.api.nvim_get_current_buf(), buffer)
  vim.cmd.clast()
  editor.contains(editor.text(), "the tile is torn")

  vim.api.nvim_set_current_buf(buffer)
  editor.equal(vim.fn.getcompletion("SpadeRunUntil gr", "cmdline"), { "@greet" })
  editor.go_to("trouble.greet")
  vim.cmd.SpadeRunUntil()
  editor.await_notification("(1 earlier failure)")
  editor.equal({ vim.fn.getqflist()[1].lnum, vim.fn.getqflist({ winid = 0 }).winid }, { line + 1, 0 })
end)

test("a failure and its item are still there after a restart, and an edit puts a result out of date", function()
  editor.open("tiles.spade.yaml")
  vim.cmd("SpadeRun --keep-going")
  editor.await_notification("(2 failures)")
  editor.stop_servers()
  vim.cmd("silent only | silent %bwipeout!")
  editor.open("tiles.spade.yaml")
  editor.diagnostic("run-failed")
  editor.hint_line("failed for torn $(zap) and torn east (2 of 4)")
  editor.go_to("north")
  editor.type("cwwest<Esc>")
  editor.equal(editor.hint_line("out of date: values changed"), editor.go_to("@tiles"))
end)

test("a run offers to save the data that it reads, and no other file", function()
  for _, name in ipairs({ "data/trees.csv", "data/plots.csv" }) do
    local buffer = vim.fn.bufadd(name)
    vim.fn.bufload(buffer)
    vim.api.nvim_buf_set_lines(buffer, 1, 2, true, {})
  end
  local prompt
  vim.ui.select = function(choices, options, choose)
    prompt = options.prompt
    choose(choices[1])
  end
  editor.open("species.spade.yaml")
  vim.cmd.SpadeRun()
  editor.await_notification("species.spade.yaml done in")
  editor.equal(prompt, "The run reads unsaved files: data/trees.csv")
  editor.equal({ #vim.fn.readfile("data/trees.csv"), #vim.fn.readfile("data/plots.csv") }, { 5, 3 })
end)

test("a run up to a block's comment takes that block, whatever is wrong after it", function()
  editor.open("failing.spade.yaml")
  vim.api.nvim_buf_set_lines(
    0,
    -1,
    -1,
    true,
    { "  # Again.", '  - id: "@again"', "    name: trouble.greet", "  - id: [" }
  )
  editor.go_to("Again")
  vim.cmd.SpadeRunUntil()
  editor.await_notification("failing.spade.yaml done in")
  editor.equal(editor.hint_line("done in"), editor.go_to("@again"))
end)

test("a run keeps going, a dry run leaves its failures alone, and an action runs one of them", function()
  local buffer = editor.open("tiles.spade.yaml")
  editor.equal(vim.fn.getcompletion("SpadeRun --k", "cmdline"), { "--keep-going" })
  vim.cmd("SpadeRun --keep-going")
  editor.await_notification("tiles.spade.yaml failed at @check (2 failures).")
  editor.contains(editor.diagnostic("run-failed").message, "@check failed for 2 items: torn east and torn $(zap)")
  local items = vim.fn.getqflist()
  editor.contains(items[3].text, "repeat it: '.spade/")
  editor.contains(items[5].text, "(item torn $(zap)) failed")
  editor.equal(vim.fn.getcompletion("SpadeRun --item=t", "cmdline"), { [[--item=torn\ east]], [[--item=torn\ $(zap)]] })

  vim.cmd("SpadeRun --dry-run")
  editor.await_notification("tiles.spade.yaml dry run done in")
  editor.contains(editor.text(vim.fn.winbufnr(vim.fn.bufwinid("spade://log"))), "@check: will run (2 of 4")
  editor.equal({ vim.api.nvim_get_current_buf(), vim.fn.getqflist(), #vim.diagnostic.get(0) }, { buffer, items, 1 })

  editor.go_to("@check")
  editor.act("Run only item torn east")
  editor.await_notification("failed at @check (only item torn east, 1 earlier failure).")
  vim.cmd([[SpadeRunUntil @check --item torn\ $(zap) --env=MENDED=1]])
  editor.await_notification("(only item torn $(zap), 1 earlier failure). Results are in")
  editor.equal(editor.hint_line("only item torn $(zap)"), editor.go_to("@check"))
end)

test("many failures get a line each, and a partial result is marked", function()
  editor.open("tiles.spade.yaml")
  editor.go_to("values")
  vim.api.nvim_set_current_line([=[    args: { values: '["torn 1", "torn 2", "torn 3", "torn 4", "torn 5", "a"]' }]=])
  vim.cmd("SpadeRun --allow-partial")
  editor.await_notification("(5 failures, partial results)")
  editor.equal(editor.hint_line("partial"), editor.go_to("@all"))
  local items = vim.fn.getqflist()
  editor.equal(#items, 3 * 4 + 2)
  editor.equal(items[#items].text, "@check.4 (item torn 5) failed: exited with status 3: this tile is torn")
  vim.cmd.clast()
  editor.equal(editor.text(), "this tile is torn")
end)

test("a time limit comes from the settings, and a bad option is named", function()
  editor.open("slow.spade.yaml")
  for words, problem in pairs({
    ["--kep-going"] = "there is no option --kep-going",
    ["--retries=x"] = "takes a whole number, not x",
    ["--item"] = "--item needs a value",
    ["--dry-run=no"] = "--dry-run takes no value",
    ["--timeout=soon"] = "soon is not a time limit",
  }) do
    vim.cmd("SpadeRun " .. words)
    editor.await_notification(problem)
  end
  editor.equal(vim.fn.getcompletion("SpadeRunUntil --timeout=", "cmdline"), { "--timeout=@wait=" })
  editor.go_to("@wait")
  editor.type("lcwstall<Esc>")
  vim.cmd("SpadeRun --retries 1")
  editor.contains(editor.diagnostic("run-failed").message, "time limit")
  editor.await_text("retry 1 of 1", vim.fn.bufnr("spade://log"))
end)

test("a slow run shows its state, offers Cancel, and is cancelled", function()
  editor.open("slow.spade.yaml")
  editor.type("Go# edited<Esc>")
  vim.cmd.SpadeCancel()
  editor.await_notification("nothing is running")
  vim.cmd.SpadeRun()
  editor.equal(editor.hint_line("running"), editor.go_to("@wait"))
  editor.lens("spade.cancel")
  editor.open("pinned.spade.yaml")
  vim.cmd.SpadeCancel()
  editor.await_notification("this buffer is not running")
  editor.open("slow.spade.yaml")
  vim.cmd.SpadeCancel()
  editor.await_notification("slow.spade.yaml cancelled")
  editor.lens("spade.run")
end)

test("a run overrides parameters, whose names are completed", function()
  editor.open("species.spade.yaml")
  editor.hint_line("5 rows")
  editor.equal(vim.fn.getcompletion("SpadeRun le", "cmdline"), { "least=" })
  vim.cmd("SpadeRun 28")
  editor.await_notification("name=value, not 28")
  vim.cmd("SpadeRun lest=28")
  editor.await_notification("no parameter `lest`")
  vim.cmd([[SpadeRun least=28 folder=tall\ trees]])
  editor.await_notification("results/species@folder=tall trees,least=28")
  editor.equal(vim.fn.readfile("tall trees/Alder.csv"), { "county,species,height,crown width", "Alder,pine,30,6.0" })
end)

test("a pipeline with errors is refused, with the reason", function()
  editor.open("join.spade.yaml")
  vim.cmd.SpadeRun()
  editor.await_notification("Not started")
  editor.equal(vim.fn.getqflist()[1].lnum, editor.diagnostic("ambiguous-match").lnum + 1)
  editor.equal(vim.fn.isdirectory("results"), 0)
end)
