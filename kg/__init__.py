"""The activity graph in Neo4j, and what is learned from it. Needs no video."""
