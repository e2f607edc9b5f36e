// Someone else's node. Two are enough to tell that it is not the only one.
MATCH (node:`Label`)
WHERE node.`key` IN $values AND NOT node:Affkg
RETURN elementId(node) AS node, node.`key` AS value
LIMIT 2
