"""Frames placed in a metric world whose z axis points up."""
