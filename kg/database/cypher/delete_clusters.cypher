// Those that the last run gave no place.
MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf IS NULL
DETACH DELETE cluster
