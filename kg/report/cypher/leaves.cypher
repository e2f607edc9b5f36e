MATCH (cluster:Affkg)
USING INDEX SEEK cluster:Affkg(id)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf
RETURN cluster.id AS id, cluster.name AS name, cluster.size AS size, cluster.summary AS summary
