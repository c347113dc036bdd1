"""Runs that an editor starts. They are imported on first use, so that the server starts sooner."""
