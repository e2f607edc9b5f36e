"""Recognising one physical object in several videos."""
