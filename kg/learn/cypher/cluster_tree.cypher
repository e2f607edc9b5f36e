UNWIND $rows AS row
MATCH (part:Affkg {id: row.part})
MATCH (whole:Affkg {id: row.whole})
CREATE (part)-[:PART_OF]->(whole)
