---@type vim.lsp.Config
return {
  -- Only PATH is searched: a server inside the project would run just because a file was opened.
  cmd = { "spade-lsp", "serve" },
  filetypes = { "yaml" },
  root_markers = { ".git" },
  capabilities = { experimental = { spade = { runEvents = true, documentKind = true } } },
  handlers = {
    ["spade/documentKind"] = function(_, params, context)
      require("spade.decorations").on_document_kind(params, context.client_id)
    end,
    ["spade/runEvent"] = function(_, params)
      require("spade.run").on_event(params)
    end,
  },
  commands = {
    ["spade.run"] = function(command, context)
      require("spade.run").start(context.bufnr, command.arguments[2])
    end,
    ["spade.showGraph"] = function(_, context)
      require("spade.graph").open(context.bufnr)
    end,
  },
}
