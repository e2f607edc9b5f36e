MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf
RETURN cluster.id AS id, cluster.centre AS centre, cluster.radius AS radius, cluster.label AS label
ORDER BY id
