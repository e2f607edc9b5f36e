MERGE (use:Affkg {id: 'affordance:' + $name})
ON CREATE SET use:Affordance, use.name = $name
WITH use
UNWIND $rows AS row
MATCH (object:Affkg {id: row.id})
CREATE (object)-[:AFFORDS {source: 'predicted', confidence: row.confidence}]->(use)
