// A video's objects of which something can be told, or was told by an earlier analysis.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix AND object:Entity AND object.kind = 'object'
  AND ($trained OR object.image_embedding IS NOT NULL OR 'predicted' IN [object.material_source, object.shape_source])
RETURN object.id AS id
ORDER BY id
