// The objects among the entities whose ids start with $prefix, with all that is known of their uses.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix AND object:Entity AND object.kind = 'object'
RETURN object.id AS id, [name IN $properties | object[name]] AS values,
       [(object)-[link:AFFORDS]->(use:Affkg) WHERE link.source = 'observed' | use.name] AS observed,
       [(object)-[link:AFFORDS]->(use:Affkg) WHERE link.source = 'user' | use.name] AS stated,
       [(object)-[:DOES_NOT_AFFORD]->(use:Affkg) | use.name] AS denied,
       [(object)-[:SAME_AS]->(other:Affkg) | other.id] AS same
ORDER BY id
