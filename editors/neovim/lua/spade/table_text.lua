---Lays a page of a table out as lines of text.
local M = {}

local WIDEST = 40
local GAP = "  "
local LEVELS = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }

---@class spade.Column
---@field name string
---@field type string
---@field isNumeric boolean
---@field isSortable boolean

---@class spade.Rows
---@field total integer
---@field numbers integer[]
---@field cells (string|userdata)[][] A null is `vim.NIL`

---One line, whatever the text holds.
---@param text string
---@return string
function M.printable(text)
  return (text:gsub("\r?\n", "↵"):gsub("%c", " "))
end

---@param text string
---@return string
local function cut(text)
  local shown = M.printable(text)
  if vim.fn.strdisplaywidth(shown) <= WIDEST then
    return shown
  end
  shown = vim.fn.strcharpart(shown, 0, WIDEST)
  while vim.fn.strdisplaywidth(shown) >= WIDEST do
    shown = vim.fn.strcharpart(shown, 0, vim.fn.strchars(shown) - 1)
  end
  return shown .. "…"
end

---@param cells string[]
---@param is_numeric boolean
---@return integer width
local function pad(cells, is_numeric)
  local widths = vim.tbl_map(vim.fn.strdisplaywidth, cells)
  local width = math.max(unpack(widths))
  for index, cell in ipairs(cells) do
    local space = (" "):rep(width - widths[index])
    cells[index] = is_numeric and space .. cell or cell .. space
  end
  return width
end

---@param columns spade.Column[]
---@param rows spade.Rows
---@param marks table<string, string> What follows a column's name
---@return string[] lines The names, the types, and then the rows
---@return integer[] ends Where each column ends on the screen
function M.lay_out(columns, rows, marks)
  local numbers = vim.list_extend({ "", "" }, vim.tbl_map(tostring, rows.numbers))
  local edge, ends = pad(numbers, true), {}
  local lines = vim.tbl_map(function(number)
    return { number }
  end, numbers)
  for index, column in ipairs(columns) do
    local cells = { cut(column.name) .. (marks[column.name] or ""), cut(column.type) }
    for _, row in ipairs(rows.cells) do
      table.insert(cells, row[index] == vim.NIL and "null" or cut(row[index]))
    end
    edge = edge + #GAP + pad(cells, column.isNumeric)
    ends[index] = edge
    for line, cell in ipairs(cells) do
      table.insert(lines[line], cell)
    end
  end
  return vim.tbl_map(function(cells)
    return (table.concat(cells, GAP):gsub(" +$", ""))
  end, lines), ends
end

---@param found { kind: string, bars: { label: string, count: integer }[], missing: integer, summary: string }
---@return string[]
function M.distribution(found)
  local lines, levels, most = { found.summary, ("%d null"):format(found.missing) }, {}, 0
  for _, bar in ipairs(found.bars) do
    most = math.max(most, bar.count)
  end
  for _, bar in ipairs(found.bars) do
    if found.kind == "histogram" then
      table.insert(levels, LEVELS[math.ceil(#LEVELS * bar.count / most)] or " ")
    else
      table.insert(lines, ("%" .. #tostring(most) .. "d  %s"):format(bar.count, cut(bar.label)))
    end
  end
  return vim.list_extend(#levels > 0 and { table.concat(levels) } or {}, lines)
end

return M
