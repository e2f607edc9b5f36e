"""Readers of RGB-D recordings."""
