"""Simulated RGB-D recordings: stored motions, drawn by a ray caster and spoilt by a sensor model."""
