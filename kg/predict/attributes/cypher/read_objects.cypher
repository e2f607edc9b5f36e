// Objects' looks, with what the user said of them and what they were seen or said to afford.
UNWIND $ids AS id
MATCH (object:Affkg {id: id})
RETURN id, object.appearance AS appearance, [name IN $geometry | object[name]] AS geometry,
       head([(object)-[:HAS_PICTURE]->(picture:Affkg) | picture {.media_type, .data}]) AS picture,
       CASE object.material_source WHEN 'user' THEN object.material END AS material,
       CASE object.shape_source WHEN 'user' THEN object.shape END AS shape,
       [(object)-[link:AFFORDS]->(use:Affkg)
        WHERE link.source <> 'predicted' AND NOT (object)-[:DOES_NOT_AFFORD]->(use) | use.name] AS affords
