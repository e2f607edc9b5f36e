// A video's graphlets take what was learned for their shapes.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg)-[:HAS_SHAPE]->(shape)
WITH shape, collect(graphlet) AS graphlets
OPTIONAL MATCH (cluster:Affkg {id: shape.cluster})
UNWIND graphlets AS graphlet
SET graphlet.embedding = shape.vector, graphlet.cluster = cluster.id, graphlet.novel = cluster IS NULL
FOREACH (_ IN CASE WHEN cluster IS NULL THEN [] ELSE [1] END | CREATE (graphlet)-[:IN_CLUSTER]->(cluster))
