MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix AND object:Entity AND object.kind = 'object'
RETURN object.id AS id
ORDER BY id
