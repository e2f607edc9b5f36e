"""Scoring clusters and named affordances against labels, beside baselines."""
