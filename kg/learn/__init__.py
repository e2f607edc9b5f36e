"""Learning affordance clusters with no labels: shapes, graph2vec, a hierarchy."""
