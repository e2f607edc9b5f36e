"""Qualitative spatial relations, a module for each calculus."""
