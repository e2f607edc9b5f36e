UNWIND $rows AS row
MATCH (object:Affkg {id: row.id})
USING INDEX SEEK object:Affkg(id)
SET object.category = row.category, object.category_confidence = row.category_confidence
