UNWIND $rows AS row
MATCH (owner:Affkg {id: row.owner})
CREATE (owner)-[:HAS_PATH]->(path:Affkg:Path)
SET path = row.properties
