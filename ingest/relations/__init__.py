"""Qualitative spatial relations: from scenes or boxes to episodes."""
