UNWIND $rows AS row
MATCH (:Affkg {id: row.entity})-[link]-(:!Affkg)
WHERE elementId(link) = row.id
DELETE link
