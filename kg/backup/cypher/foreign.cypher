// In backups of format 1, `own` is the number of affkg's node.
MATCH (other)
WHERE NOT other:Affkg
WITH other, [(other)-[link]-(ours) WHERE ours:Affkg | {
  type: type(link), properties: properties(link), inward: endNode(link) = ours, id: ours.id,
  own: toInteger(substring(elementId(ours), size($prefix)))
}] AS links
WHERE links <> []
RETURN elementId(other) AS element, labels(other) AS labels, properties(other) AS properties, links
