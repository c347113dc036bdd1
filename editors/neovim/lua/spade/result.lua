---A block's result in a split, a page at a time. It follows edits and runs.
local scratch = require("spade.scratch")
local server = require("spade.server")
local table_text = require("spade.table_text")

local M = {}

local PAGE_ROWS = 100
---Keystrokes come faster than a result is worth looking up.
local REFRESH_MS = 200
local KEYS = "]p [p page   ]P [P last, first   s sort   f search   K column   i item   o file   p preview   q close"

local namespace = vim.api.nvim_create_namespace("spade.result")

---@class spade.ResultView
---@field source integer The pipeline's buffer
---@field buffer integer
---@field target { block: string, item: string[]?, file: string?, preview: boolean? }
---@field query { start: integer, sort: string?, descending: boolean?, search: string? }
---@field result? table The answer to spade/result
---@field content? table The answer to spade/content
---@field total integer Rows that match
---@field ends integer[] Where each column ends on the screen
---@field request? { client: vim.lsp.Client, id: integer } The one under way
---@field stale? boolean

---@type spade.ResultView?
local view

---@param lines string[]
---@param highlights string[] For the first lines
local function write(lines, highlights)
  local buffer = assert(view).buffer
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  scratch.write(buffer, 0, table.concat(lines, "\n"))
  for line, group in ipairs(highlights) do
    vim.hl.range(buffer, namespace, group, { line - 1, 0 }, { line - 1, -1 })
  end
end

---Cancels the request before, whose answer would be of an older state.
---@param method string
---@param params table
---@param callback fun(answer: table)
local function ask(method, params, callback)
  local asking = assert(view)
  if asking.request then
    asking.request.client:cancel_request(asking.request.id)
  end
  local client = server.client(asking.source)
  if not client then
    return write({ "The pipeline is no longer open." }, { "DiagnosticWarn" })
  end
  local request = { client = client }
  asking.request = request
  request.id = select(
    2,
    client:request(method, params, function(failure, answer)
      if view ~= asking or asking.request ~= request or not vim.api.nvim_buf_is_loaded(asking.buffer) then
        return
      end
      asking.request = nil
      if failure then
        write({ table_text.printable(failure.message) }, { "DiagnosticWarn" })
      else
        callback(answer)
      end
    end, asking.source)
  )
end

---@param status? string
---@return string[] lines
---@return string[] highlights
local function heading(status)
  local result, content, lines, highlights = assert(view).result, view.content, {}, {}
  local function add(group, texts)
    for _, text in ipairs(texts) do
      table.insert(lines, table_text.printable(text))
      table.insert(highlights, group)
    end
  end
  local title = { result.block, result.heading .. (result.hasRun and "" or ", not run yet") }
  if #result.items > 0 then
    table.insert(title, ("item %s, one of %d"):format(table.concat(result.item, " > "), #result.items))
  end
  if #result.files > 1 then
    table.insert(title, ("%s, one of %d files"):format(result.file, #result.files))
  end
  add("Title", { table.concat(title, " · ") })
  add("DiagnosticWarn", #result.outOfDate > 0 and { "Out of date: " .. table.concat(result.outOfDate, "; ") } or {})
  add("DiagnosticWarn", result.remarks)
  add("Comment", content.notes)
  add("Comment", { table.concat(vim.list_extend({ status }, content.facts), " · "), KEYS })
  return lines, highlights
end

local function draw_page()
  local query, columns = assert(view).query, view.content.table.columns
  ask("spade/rows", vim.tbl_extend("force", query, { path = view.result.path, count = PAGE_ROWS }), function(rows)
    view.total = rows.total
    if #rows.numbers == 0 and query.start > 0 then
      query.start = 0
      return draw_page()
    end
    local status = ("%d to %d"):format(math.min(query.start + 1, rows.total), query.start + #rows.numbers)
    local matching = (query.search or "") ~= "" and (' of %d with "%s"'):format(rows.total, query.search) or ""
    local lines, highlights = heading("Rows " .. status .. matching)
    local marks = query.sort and { [query.sort] = query.descending and " ↓" or " ↑" } or {}
    local page, ends = table_text.lay_out(columns, rows, marks)
    view.ends = ends
    write(vim.list_extend(lines, page), vim.list_extend(highlights, { "Identifier", "Type" }))
  end)
end

local function draw_content()
  local content, query = assert(view).content, view.query
  if content.table then
    local has_sorted_column = vim.iter(content.table.columns):any(function(column)
      return column.name == query.sort and column.isSortable
    end)
    query.sort = has_sorted_column and query.sort or nil
    return draw_page()
  end
  local lines, highlights = heading()
  write(vim.list_extend(lines, { content.text or content.image and view.result.path or nil }), highlights)
end

local function draw()
  assert(view).stale = false
  if not vim.api.nvim_buf_is_loaded(view.buffer) or not vim.api.nvim_buf_is_valid(view.source) then
    return
  end
  ask("spade/result", vim.tbl_extend("force", view.target, { uri = vim.uri_from_bufnr(view.source) }), function(found)
    local result = server.without_nulls(found)
    local function show(content)
      view.result, view.content = result, content
      draw_content()
    end
    if view.result and view.result.version == result.version then
      show(view.content)
    elseif result.path then
      ask("spade/content", { path = result.path }, show)
    else
      show({ facts = {}, notes = {} })
    end
  end)
end

---@param pages number
local function turn(pages)
  local last = math.max(math.ceil(assert(view).total / PAGE_ROWS) - 1, 0) * PAGE_ROWS
  view.query.start = math.max(math.min(view.query.start + pages * vim.v.count1 * PAGE_ROWS, last), 0)
  draw_content()
end

---@return spade.Column?
local function column_at_cursor()
  local columns, at = assert(view).content.table and view.content.table.columns or {}, vim.fn.virtcol(".")
  for index, column in ipairs(columns) do
    if at <= (view.ends[index] or 0) or index == #columns then
      return column
    end
  end
end

local function sort()
  local column, query = column_at_cursor(), assert(view).query
  if not column or not column.isSortable then
    return server.notify("put the cursor in a column whose values have an order.")
  end
  local was_sorted = query.sort == column.name
  query.sort = not (was_sorted and query.descending) and column.name or nil
  query.descending, query.start = was_sorted and not query.descending, 0
  draw_content()
end

local function search()
  vim.ui.input({ prompt = "Search all rows: ", default = assert(view).query.search }, function(text)
    if text then
      view.query.search, view.query.start = text, 0
      draw_content()
    end
  end)
end

local function describe_column()
  local column, client = column_at_cursor(), server.client(assert(view).source)
  if column and client then
    local params = { path = view.result.path, column = column.name, search = view.query.search }
    client:request("spade/distribution", params, function(failure, found)
      vim.lsp.util.open_floating_preview(failure and { failure.message } or table_text.distribution(found), "")
    end, view.source)
  end
end

---@param choice string|{ keys: string[], failed: boolean } A file or an item
---@return string
local function label(choice)
  local text = type(choice) == "string" and choice or table.concat(choice.keys, " > ")
  return table_text.printable(text) .. (choice.failed and " (failed)" or "")
end

---@param field "item"|"file"
local function pick(field)
  local options = { prompt = "Which " .. field .. "?", format_item = label }
  vim.ui.select(assert(view).result[field .. "s"], options, function(choice)
    if choice then
      view.target[field], view.query.start = choice.keys or choice, 0
      draw()
    end
  end)
end

local function toggle_preview()
  assert(view).target.preview = not view.target.preview
  draw()
end

---Keys, what they do, and a function with its argument.
local MAPPINGS = {
  { "]p", "Next page", turn, 1 },
  { "[p", "Previous page", turn, -1 },
  { "]P", "Last page", turn, math.huge },
  { "[P", "First page", turn, -math.huge },
  { "s", "Sort by this column", sort },
  { "f", "Search all rows", search },
  { "K", "Describe this column", describe_column },
  { "i", "Choose an item", pick, "item" },
  { "o", "Choose a file", pick, "file" },
  { "p", "Switch between the last run and the live preview", toggle_preview },
}

---@param source integer The pipeline's buffer
---@param block string
function M.open(source, block)
  local buffer = scratch.buffer("result")
  view = { source = source, buffer = buffer, target = { block = block }, query = { start = 0 }, total = 0, ends = {} }
  for _, mapping in ipairs(MAPPINGS) do
    local keys, description, action, argument = unpack(mapping)
    vim.keymap.set("n", keys, function()
      return assert(view).result and action(argument)
    end, { buffer = buffer, desc = description })
  end
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("spade.result", {}),
    buffer = source,
    callback = function()
      M.refresh(source)
    end,
  })
  write({ "Reading…" }, { "Comment" })
  scratch.focus(buffer, { split = "below" })
  draw()
end

---@param source integer
function M.refresh(source)
  if view and view.source == source and not view.stale and #vim.fn.win_findbuf(view.buffer) > 0 then
    view.stale = true
    vim.defer_fn(draw, REFRESH_MS)
  end
end

---The pipeline's buffer, when the cursor is in its result.
---@return integer?
function M.source()
  local in_result = view and view.buffer == vim.api.nvim_get_current_buf()
  return in_result and vim.api.nvim_buf_is_loaded(view.source) and view.source or nil
end

---@return string?
function M.block()
  return view and view.target.block
end

return M
