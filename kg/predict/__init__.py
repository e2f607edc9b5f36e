"""The attribute model: affordances from one still picture."""
