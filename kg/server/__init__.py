"""The workspace's own Neo4j: fetched, configured, started and stopped."""
