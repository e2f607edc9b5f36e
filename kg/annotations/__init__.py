"""What a user adds to the graph: labels on entities, names of graphlets, and links to nodes of their own."""
