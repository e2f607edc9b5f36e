"""Neo4j Browser with affkg's style, guide and favourites."""
