UNWIND $rows AS row
MATCH (part:Affkg {id: row.id})
MATCH (whole:Affkg {id: row.whole})
CREATE (part)-[:PART_OF]->(whole)
