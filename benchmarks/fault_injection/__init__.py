"""Inflicting faults on real commands and a real Neo4j."""
