// What a user may mean by an id or a name. In a given video, an object that goes by the name of another sighting
// is found by that and by its own.
CALL () {
  MATCH (node:Affkg)
  WHERE node.id = $target OR node.name = $target AND ($video IS NOT NULL OR node.name_source IS NULL)
  RETURN node
  UNION
  MATCH (video:Affkg)
  WHERE video.id = $video OR video.name = $video
  MATCH (video)-[:HAS_ENTITY]->(node:Affkg)
  WHERE node.name_source IS NOT NULL AND node.id = video.id + '/' + $target
  RETURN node
}
WITH node, [kind IN ['Entity', 'Graphlet', 'Cluster'] WHERE kind IN labels(node)][0] AS kind,
     [(node)-[:ABOUT]->(about) | about] + node AS entities
WITH node, kind, entities[0] AS entity
WITH node, kind, [(video:Affkg)-[:HAS_ENTITY]->(entity) | video][0] AS video
WHERE kind IS NOT NULL AND (node.id = $target OR coalesce(node.leaf, true))
  AND ($video IS NULL OR $video IN [video.id, video.name])
RETURN node.id AS id, kind, node.leaf AS leaf
ORDER BY id
