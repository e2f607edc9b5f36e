MERGE (model:Affkg {id: 'model'})
FOREACH (old IN [(model)-[:HAS_WEIGHTS]->(old:Affkg) | old] | DETACH DELETE old)
FOREACH (row IN $rows | CREATE (model)-[:HAS_WEIGHTS]->(part:Affkg:Weights) SET part = row)
