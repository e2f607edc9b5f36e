"""The Python API: one function or method for each thing that a user can do. `affkg` exports it."""
