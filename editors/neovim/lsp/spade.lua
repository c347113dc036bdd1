---@type vim.lsp.Config
return {
  -- Only PATH is searched: a server inside the project would run just because a file was opened.
  cmd = { require("spade.platform").program("spade-lsp"), "serve" },
  filetypes = { "yaml" },
  root_markers = { ".git" },
  capabilities = {
    -- Neovim keeps a diagnostic's link to its rule, for plug-ins to open, but does not say so.
    textDocument = { publishDiagnostics = { codeDescriptionSupport = true } },
    experimental = { spade = { runStatus = true, documentKind = true, refusals = true } },
  },
  on_exit = vim.schedule_wrap(function(_, _, client_id)
    require("spade.run").on_server_exit(client_id)
  end),
  handlers = {
    ["spade/documentKind"] = function(_, params, context)
      require("spade.decorations").on_document_kind(params, context.client_id)
    end,
    ["spade/runStatus"] = function(_, params, context)
      require("spade.run").on_status(params, context.client_id)
    end,
    ["spade/resultsChanged"] = function(_, params)
      require("spade.run").on_results_changed(params.uri)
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
