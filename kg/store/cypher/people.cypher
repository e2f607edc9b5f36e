UNWIND $rows AS row
MATCH (part:Affkg {id: row.id})
MATCH (body:Affkg {id: row.person})
CREATE (part)-[:BELONGS_TO]->(body)
