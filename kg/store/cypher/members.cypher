// Put shapes in their clusters, and with them those of their graphlets that are elsewhere.
UNWIND $rows AS row
MATCH (shape:Affkg {id: row.shape})
OPTIONAL MATCH (cluster:Affkg {id: row.cluster})
SET shape.cluster = cluster.id, shape.label = row.label
WITH shape, cluster
MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
WHERE NOT coalesce(graphlet.cluster = cluster.id, false)
FOREACH (link IN [(graphlet)-[link:IN_CLUSTER]->(:Affkg) | link] | DELETE link)
SET graphlet.cluster = cluster.id, graphlet.novel = cluster IS NULL
FOREACH (_ IN CASE WHEN cluster IS NULL THEN [] ELSE [1] END | CREATE (graphlet)-[:IN_CLUSTER]->(cluster))
