"""Backing the graph up to a file, and restoring it. Neither knows what kinds of node there are."""
