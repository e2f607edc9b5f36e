UNWIND $rows AS row
MATCH (owner:Affkg {id: row.owner})
CREATE (owner)-[:HAS_PICTURE]->(picture:Affkg:Picture)
SET picture = row.properties
