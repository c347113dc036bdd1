"""Files, processes and signals, as the operating system offers them."""
