UNWIND $rows AS row
MERGE (shape:Affkg {id: row.id})
ON CREATE SET shape:Shape, shape += row
