MATCH (node:Affkg)
WHERE node.name >= '' AND $label IN labels(node)
RETURN DISTINCT node.name AS name, node.category AS category
