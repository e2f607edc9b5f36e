MERGE (model:Affkg {id: 'attribute-model'})
SET model:AttributeModel, model = $properties, model.id = 'attribute-model'
FOREACH (old IN [(model)-[:HAS_WEIGHTS]->(old:Affkg) | old] | DETACH DELETE old)
FOREACH (row IN $parts | CREATE (model)-[:HAS_WEIGHTS]->(part:Affkg:Weights) SET part = row)
