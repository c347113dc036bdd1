"""Text to positioned YAML nodes and syntax faults. Never raises, and knows nothing of what Spade means by them."""
