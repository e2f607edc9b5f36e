UNWIND $rows AS row
MATCH (object:Affkg {id: row.object})
MATCH (hand:Affkg {id: row.hand})
CREATE (object)-[:HAS_GRIP]->(grip:Affkg:Grip)-[:BY]->(hand)
SET grip = row.properties
