---Completion, fixes and renames.
local editor = require("editor")
local test = require("suite").test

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

test("an unknown block is created, and its script opens", function()
  vim.fn.writefile({ "name: own", "blocks:", '  - {id: "@own", name: mine.copy}' }, "own.spade.yaml")
  editor.open("own.spade.yaml")
  editor.diagnostic("unknown-block")
  editor.go_to("mine.copy")
  editor.act("Create block mine.copy in R")
  editor.await_text("read.csv")
  vim.cmd("silent wall")
  editor.contains(vim.fn.readblob("mine/blocks/copy.yaml"), "id: mine.copy")
end)
