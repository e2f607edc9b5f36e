MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf AND cluster.label IS NOT NULL
RETURN cluster.id AS id, cluster.label AS label
