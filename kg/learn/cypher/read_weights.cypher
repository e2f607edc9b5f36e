MATCH (model:Affkg {id: 'model'})
USING INDEX SEEK model:Affkg(id)
WITH model LIMIT 1
MATCH (model)-[:HAS_WEIGHTS]->(part)
RETURN part.bytes AS bytes
ORDER BY part.offset
