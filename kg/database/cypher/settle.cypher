// Graphlets take the embedding and the cluster of their shape. It is safe to repeat, and it ends in its
// subquery so that IN TRANSACTIONS can follow.
MATCH (shape:Affkg)
WHERE shape.id STARTS WITH 'shape:' AND shape.vector IS NOT NULL
MATCH (cluster:Affkg {id: shape.cluster})
USING INDEX SEEK cluster:Affkg(id)
// Aggregating keeps the planner from seeking the cluster again for every graphlet.
WITH shape, collect(cluster)[0] AS cluster
MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
WHERE NOT coalesce(graphlet.cluster = cluster.id AND graphlet.embedding = shape.vector, false)
CALL (shape, cluster, graphlet) {
  SET graphlet.embedding = shape.vector
  WITH cluster, graphlet
  WHERE NOT coalesce(graphlet.cluster = cluster.id, false)
  FOREACH (link IN [(graphlet)-[link:IN_CLUSTER]->(:Affkg) | link] | DELETE link)
  SET graphlet.cluster = cluster.id, graphlet.novel = false
  CREATE (graphlet)-[:IN_CLUSTER]->(cluster)
}
