// Take a video's graphlets out of the sizes of their clusters, and delete the clusters that this empties.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(:Affkg)-[:IN_CLUSTER]->(leaf:Affkg)
WITH leaf, count(*) AS leaving
MATCH (leaf)-[:PART_OF*0..]->(cluster:Affkg:Cluster)
WITH cluster, sum(leaving) AS leaving
SET cluster.size = cluster.size - leaving
WITH cluster
WHERE cluster.size = 0
DETACH DELETE cluster
