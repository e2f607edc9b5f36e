"""Scripted, seeded scenes on MuJoCo, with truth from the engine. See docs/architecture.md."""
