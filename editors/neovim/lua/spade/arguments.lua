---The arguments of the commands that run: options as `spade-lsp run` spells them, and parameters as name=value.
local M = {}

---@class spade.RunOptions
---@field until? string
---@field params? table<string, string>
---@field items? string[]
---@field keepGoing? boolean
---@field allowPartial? boolean
---@field dryRun? boolean
---@field retries? integer
---@field timeout? string[]
---@field env? string[]

local SWITCHES = { ["--allow-partial"] = "allowPartial", ["--dry-run"] = "dryRun", ["--keep-going"] = "keepGoing" }
local LISTS = { ["--env"] = "env", ["--item"] = "items", ["--timeout"] = "timeout" }
local OPTIONS = { "--allow-partial", "--dry-run", "--env=", "--item=", "--keep-going", "--retries=", "--timeout=" }

---@param options spade.RunOptions
---@param word string
---@param rest Iter The words after it, of which the first may be its value
---@return string? problem
local function read_option(options, word, rest)
  local name, value = word:match("^([^=]+)=(.*)$")
  name = name or word
  if SWITCHES[name] then
    options[SWITCHES[name]] = true
    return value and name .. " takes no value."
  elseif not LISTS[name] and name ~= "--retries" then
    return ("there is no option %s. See :help spade-run-options"):format(name)
  end
  value = value or rest:next()
  if not value then
    return name .. " needs a value."
  elseif LISTS[name] then
    options[LISTS[name]] = vim.list_extend(options[LISTS[name]] or {}, { value })
  elseif value:match("^%d+$") then
    options.retries = tonumber(value)
  else
    return "--retries takes a whole number, not " .. value
  end
end

---@param words string[]
---@param takes_id? boolean Whether a word without `=` is the block to run up to
---@return spade.RunOptions? options
---@return string? problem
function M.parse(words, takes_id)
  local options, rest = { params = vim.empty_dict() }, vim.iter(words)
  for word in rest do
    local name, value = word:match("^([^=]+)=(.*)$")
    if vim.startswith(word, "--") then
      local problem = read_option(options, word, rest)
      if problem then
        return nil, problem
      end
    elseif name then
      options.params[name] = value
    elseif takes_id and not options["until"] then
      options["until"] = word
    else
      return nil, "give a parameter as name=value, not " .. word
    end
  end
  return options
end

---@param typed string
---@param line string The command line before `typed`
---@param graph spade.Graph
---@param failures spade.Failure[]
---@return string[]
function M.complete_option(typed, line, graph, failures)
  local name, values = typed:match("^[^=]+="), {}
  if not name then
    values = OPTIONS
  elseif name == "--env=" then
    values = vim.fn.getcompletion("", "environment")
  elseif name == "--timeout=" then
    values = vim.tbl_map(function(block)
      return block.id .. "="
    end, graph.blocks)
  elseif name == "--item=" then
    local _, outer_levels = line:gsub("%s%-%-item[=%s]", "")
    for _, failure in ipairs(failures) do
      values[#values + 1] = (failure.keys or {})[outer_levels + 1]
    end
  end

  local words = {}
  for _, value in ipairs(values) do
    local word = (name or "") .. vim.fn.escape(value, " \\")
    -- A line break in a key would end the command, and start another.
    if vim.startswith(word, typed) and not word:find("%c") and not vim.list_contains(words, word) then
      table.insert(words, word)
    end
  end
  return words
end

return M
