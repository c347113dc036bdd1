---Offers to save what a run would read from the disk: data files, manifests and the code of blocks.
local M = {}

local SAVE, SKIP = "Save and run", "Run without saving"

---@param pipeline integer
---@return table<string, integer> buffers By URI
local function modified_buffers(pipeline)
  local buffers = {}
  for _, info in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if info.bufnr ~= pipeline and info.name ~= "" and vim.bo[info.bufnr].buftype == "" then
      buffers[vim.uri_from_bufnr(info.bufnr)] = info.bufnr
    end
  end
  return buffers
end

---@param buffers integer[]
---@param proceed fun()
local function ask(buffers, proceed)
  local names = vim.iter(buffers):map(function(buffer)
    return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
  end)
  vim.ui.select({ SAVE, SKIP }, { prompt = "The run reads unsaved files: " .. names:join(", ") }, function(choice)
    for _, buffer in ipairs(choice == SAVE and buffers or {}) do
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent update")
      end)
    end
    if choice then
      proceed()
    end
  end)
end

---Calls `proceed` unless the user backs out.
---@param client vim.lsp.Client
---@param pipeline integer
---@param options? spade.RunOptions
---@param proceed fun()
function M.offer_to_save(client, pipeline, options, proceed)
  local modified = modified_buffers(pipeline)
  if vim.tbl_isempty(modified) then
    return proceed()
  end
  local params = { uri = vim.uri_from_bufnr(pipeline), files = vim.tbl_keys(modified), options = options }
  client:request("spade/neededFiles", params, function(_, needed)
    if not needed or #needed == 0 then
      return proceed()
    end
    local buffers = vim.tbl_map(function(uri)
      return modified[uri]
    end, needed)
    ask(buffers, proceed)
  end, pipeline)
end

return M
