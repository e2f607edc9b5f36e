"""The connection to Neo4j, its transactions and the statements that several jobs share."""
