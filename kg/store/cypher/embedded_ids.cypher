MATCH (object:Entity)
WHERE object:Affkg AND object.image_embedding IS NOT NULL
RETURN object.id AS id
