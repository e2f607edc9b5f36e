// Every object, with what the user said of it and what it was seen or said to afford.
MATCH (object:Entity)
USING SCAN object:Entity
WHERE object:Affkg AND object.kind = 'object'
RETURN object.id AS id, EXISTS { (object)-[:HAS_PICTURE]->(:Affkg) } AS pictured,
       CASE object.material_source WHEN 'user' THEN object.material END AS material,
       CASE object.shape_source WHEN 'user' THEN object.shape END AS shape,
       [(object)-[link:AFFORDS]->(use:Affkg)
        WHERE link.source <> 'predicted' AND NOT (object)-[:DOES_NOT_AFFORD]->(use) | use.name] AS affords
ORDER BY id
