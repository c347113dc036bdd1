---The graph and the table of a result.
local editor = require("editor")
local test = require("suite").test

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
