---What the editor knows of a pipeline's tables before any run.
local editor = require("editor")
local test = require("suite").test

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
