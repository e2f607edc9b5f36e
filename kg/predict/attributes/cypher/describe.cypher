UNWIND $rows AS row
MATCH (object:Affkg {id: row.id})
SET object += row.properties
