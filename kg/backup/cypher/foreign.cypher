MATCH (other)
WHERE NOT other:Affkg
WITH other, [(other)-[link]-(own) WHERE own:Affkg | {
  type: type(link), properties: properties(link), inward: endNode(link) = own, own: id(own), id: own.id
}] AS links
WHERE links <> []
RETURN elementId(other) AS element, labels(other) AS labels, properties(other) AS properties, links
