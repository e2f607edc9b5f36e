"""Connecting, and the jobs that change what is stored: storing, removing and labelling videos."""
