MATCH (node:Affkg)
RETURN DISTINCT labels(node) AS labels
