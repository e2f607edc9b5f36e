MATCH (cluster:Affkg)
USING INDEX SEEK cluster:Affkg(id)
WHERE cluster.id STARTS WITH 'cluster:'
RETURN cluster {.id, .name, .label, .summary, .distance} AS cluster,
       [(cluster)-[:PART_OF]->(whole) | whole.id] AS wholes
