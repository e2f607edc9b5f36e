MATCH (node:`Label`)
WHERE COUNT { (node)--() } > $links
RETURN elementId(node) AS hub
