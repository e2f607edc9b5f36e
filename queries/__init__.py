"""Named Cypher queries and affordance patterns."""
