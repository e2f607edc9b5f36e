UNWIND $rows AS row
MATCH (node:Affkg {id: row.id})
SET node.name = row.name
