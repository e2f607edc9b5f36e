"""From frames to masks with lasting identities."""
