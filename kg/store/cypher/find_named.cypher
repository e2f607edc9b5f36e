// What a user may mean by an id or a name, and the video that it is in.
MATCH (node:Affkg)
WHERE node.id = $target OR node.name = $target
WITH node, [kind IN ['Entity', 'Graphlet', 'Cluster'] WHERE kind IN labels(node)][0] AS kind,
     [(node)-[:ABOUT]->(about) | about] + node AS entities
WITH node, kind, entities[0] AS entity
WITH node, kind, [(video:Affkg)-[:HAS_ENTITY]->(entity) | video][0] AS video
WHERE kind IS NOT NULL AND (node.id = $target OR coalesce(node.leaf, true))
  AND ($video IS NULL OR $video IN [video.id, video.name])
RETURN node.id AS id, kind, node.leaf AS leaf
ORDER BY id
