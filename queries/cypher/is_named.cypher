MATCH (node:Affkg)
WHERE (node.id = $name OR node.name = $name) AND any(label IN labels(node) WHERE label IN $labels)
RETURN node.id AS id
LIMIT 1
