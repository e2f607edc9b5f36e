UNWIND $rows AS row
MATCH (entity:Affkg {id: row.entity})-[link]-(:!Affkg)
USING INDEX SEEK entity:Affkg(id)
WHERE elementId(link) = row.id
DELETE link
