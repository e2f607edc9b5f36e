// The properties and outgoing relationships of some of affkg's nodes with one label, each combination once.
MATCH (node:`Label`)
WITH node LIMIT $most
WITH node WHERE node:Affkg
RETURN DISTINCT keys(node) AS keys,
       COLLECT { MATCH (node)-[link]->(other) RETURN DISTINCT [type(link), labels(other), keys(link)] } AS links
