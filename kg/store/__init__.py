"""The graph in Neo4j: the connection, and storing and removing videos."""
