"""Fitting the small networks that affkg ships."""
