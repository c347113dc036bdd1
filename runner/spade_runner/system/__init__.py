"""Files and locks, on any system."""
