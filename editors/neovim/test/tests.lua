local editor = require("editor")

---@type { name: string, body: fun() }[]
local tests = {}

local function test(name, body)
  table.insert(tests, { name = name, body = body })
end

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

test("an `as` completes to the input that is free", function()
  editor.open("pinned.spade.yaml")
  editor.go_to("right")
  editor.equal(editor.complete("C", "right"), { "right" })
  editor.equal(vim.api.nvim_get_current_line(), "        as: right")
end)

test("a type completes to a whole block, whose wire gets a hint", function()
  editor.open("pinned.spade.yaml")
  editor.complete("Go<C-u>  - base.filter", "base.filter_rows")
  editor.contains(
    editor.text(),
    '\n  - id: "@filter_rows"\n    name: base.filter_rows\n    inputs:\n      - "@joined"\n'
  )
  editor.equal(editor.hint_line("→ table"), 22)
end)

test("a bare `args: ` and a path with spaces complete", function()
  vim.fn.mkdir("my data")
  vim.fn.writefile({ "a" }, "my data/plot list.csv")
  editor.open("pinned.spade.yaml")
  vim.api.nvim_buf_set_lines(0, -1, -1, false, { '  - id: "@more"', "    name: data.read", "    args: " })
  editor.complete("GA", "uri, format")
  editor.contains(editor.text(), '\n    args:\n      uri: ""\n      format: ""')

  editor.complete("Gk0f:Da: my data/pl", "plot list.csv")
  editor.equal(vim.api.nvim_get_current_line(), "      uri: my data/plot list.csv")
end)

test("fix-all mends every fault that has one answer", function()
  editor.open("untidy.spade.yaml")
  editor.diagnostic("yaml-syntax")
  editor.act("Fix all")
  editor.await_no_diagnostics()
  editor.contains(editor.text(), 'id: "@greet"')
  editor.contains(editor.text(), 'inputs: ["@greet"]')
end)

test("a UUID becomes a short code, and the lockfile keeps it", function()
  editor.open("uuids.spade.yaml")
  editor.go_to("019cf4bc")
  editor.act("short codes")
  editor.await_text('id: "@greet"')
  local lockfile = editor.eventually("the lockfile", function()
    return vim.fn.glob("*.lock.yaml", false, true)[1]
  end)
  editor.contains(vim.fn.readblob(lockfile), "019cf4bc-1111-7000-8000-000000000001")
end)

test("renaming an id renames its references", function()
  editor.open("pinned.spade.yaml")
  editor.go_to("@plots")
  vim.lsp.buf.rename("@surveys")
  editor.await_text('id: "@surveys"')
  editor.contains(editor.text(), 'block: "@surveys"')
end)

test("a misspelt column is marked unsaved and mended, and its table's size shown", function()
  editor.open("trees.spade.yaml")
  editor.equal(editor.hint_line("5 → 3 rows"), editor.go_to("@tall"))
  local line = editor.go_to("height > 20")
  editor.type("Cheigth > 24<Esc>")
  local diagnostic = editor.diagnostic("unknown-column")
  editor.equal({ diagnostic.lnum, diagnostic.col, diagnostic.end_col }, { line, 18, 24 })

  editor.go_to("heigth")
  editor.act("Change to")
  editor.await_text("expression: height > 24")
  editor.await_no_diagnostics()
  editor.hint_line("5 → 2 rows")
end)

test("columns and values complete, with the quotes that they need", function()
  editor.open("trees.spade.yaml")
  editor.hint_line("5 → 3 rows")
  editor.go_to("height * 3.28")
  editor.complete("cwcr", "crown width")
  editor.contains(editor.text(), [["\"crown width\" * 3.28"]])

  editor.go_to("height > 20")
  editor.complete("Cspecies = ", "oak")
  editor.equal(vim.api.nvim_get_current_line(), "      expression: species = 'oak'")

  editor.go_to("species = ")
  editor.complete("Ccr", "crown width")
  editor.equal(vim.api.nvim_get_current_line(), [[      expression: '"crown width"']])
end)

test("a column is described, and leads to the header of its file", function()
  editor.open("trees.spade.yaml")
  editor.hint_line("5 → 3 rows")
  editor.go_to("height > 20")
  editor.contains(editor.hover(), "Int64")

  editor.type("<C-]>")
  editor.equal({ vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.expand("<cword>") }, { "trees.csv", 1, "height" })
end)

test("renaming a column renames those that are named after it", function()
  editor.open("trees.spade.yaml")
  editor.hint_line("2 → 1 row")
  editor.go_to("feet")
  vim.lsp.buf.rename("length")
  editor.await_text("expression: length_mean > 83")
  editor.equal(editor.text():find("feet"), nil)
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

test("the graph follows edits and leads to its blocks", function()
  local source = editor.open("pinned.spade.yaml")
  editor.use_lens("spade.showGraph")
  editor.eventually("the graph's window", function()
    return vim.bo.filetype == "spadegraph"
  end)
  local graph = vim.api.nvim_get_current_buf()
  editor.await_text("base.join")

  editor.go_to("base.join")
  editor.type("<CR>")
  editor.equal({ vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_line() }, { source, '  - id: "@joined"' })

  vim.api.nvim_set_current_line('  - id: "@merged"')
  editor.await_text("@merged", graph)
  local drawn = editor.text(graph)
  vim.api.nvim_set_current_line("  - id: ]")
  editor.eventually("the mark", function()
    return vim.wo[vim.fn.bufwinid(graph)].winbar:find("Line 10 has a syntax error")
  end)
  editor.equal(editor.text(graph), drawn)
  vim.cmd.SpadeGraph()
  editor.equal(vim.api.nvim_get_current_buf(), graph)
end)

test("a result follows the text and the runs, item by item", function()
  local source = editor.open("viewed.spade.yaml")
  vim.cmd.SpadeGraph()
  editor.await_text("base.filter_rows")
  editor.go_to("base.filter_rows")
  editor.type("r")
  editor.await_text("@tall · Live preview, not run yet · item Alder, one of 3")
  editor.await_text("2  Alder   pine         30          6.0")

  vim.ui.select = function(choices, _, choose)
    choose(choices[3])
  end
  editor.type("i")
  editor.await_text("Cedar   oak")
  vim.cmd.SpadeRun()
  editor.await_text("@tall · Made ")
  vim.api.nvim_buf_set_lines(source, 14, 15, true, { "      expression: height > 1" })
  editor.await_text("Out of date: ")
  editor.equal(editor.text():find("maple"), nil)
  editor.type("p")
  editor.await_text("Cedar   maple")
end)

test("a long table is paged, sorted and searched", function()
  local lines = { "n,note", '1,"two', 'lines <b>"' }
  for n = 2, 250 do
    table.insert(lines, n .. ",")
  end
  vim.fn.writefile(lines, "data/trees.csv")
  editor.open("trees.spade.yaml")
  vim.cmd.SpadeResult("@trees")
  editor.await_text("Rows 1 to 100 · 250 rows · 2 columns")
  editor.await_text("two↵lines <b>")
  editor.type("]p")
  editor.await_text("Rows 101 to 200")
  editor.type("]P")
  editor.await_text("250    250  null")

  editor.go_to("Int64")
  editor.type("ss")
  editor.await_text("n ↓  note\n     Int64  String\n250    250")
  editor.type("K")
  local popup = editor.eventually("the histogram", function()
    return vim.b.lsp_floating_preview
  end)
  editor.contains(editor.text(vim.api.nvim_win_get_buf(popup)), "██▂\n1 to 250")
  vim.ui.input = function(_, answer)
    answer("LINES")
  end
  editor.type("f")
  editor.await_text('Rows 1 to 1 of 1 with "LINES"')
end)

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

return tests
