// Add a video's graphlets to the sizes of their clusters, or with a $sign of -1 take them out.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(:Affkg)-[:IN_CLUSTER]->(leaf:Affkg)
WITH leaf, count(*) AS graphlets
MATCH (leaf)-[:PART_OF*0..]->(cluster:Affkg:Cluster)
WITH cluster, sum(graphlets) AS graphlets
SET cluster.size = cluster.size + $sign * graphlets
RETURN cluster.id AS id
