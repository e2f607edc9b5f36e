"""Entities from the user's own detector or segmenter: label images, or files of boxes."""
