"""A user's corrections: edits that turn the observed activity into the one that the graph holds."""
