"""The language server beside two peers and an empty pygls server, over real stdio."""
