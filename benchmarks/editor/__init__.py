"""The language server beside its peers and an empty pygls server, over real stdio."""
