"""Reads one result for the editor: a table page by page, a picture, or text. It runs in a worker of its own."""
