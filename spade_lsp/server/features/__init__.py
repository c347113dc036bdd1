"""A module for each group of LSP methods. Each converts to and from the protocol, and decides nothing."""
