"""A language server and checker for Spade pipelines. The public surface is listed in docs/architecture.md."""
