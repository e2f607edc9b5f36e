"""Recordings of the iPhone apps Stray Scanner and Record3D."""
