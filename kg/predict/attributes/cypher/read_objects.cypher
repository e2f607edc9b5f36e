// Objects' looks, and which of their learned attributes the user stated.
UNWIND $ids AS id
MATCH (object:Affkg {id: id})
RETURN id, object.appearance AS appearance, object.image_embedding AS image_embedding,
       [name IN $geometry | object[name]] AS geometry,
       head([(object)-[:HAS_PICTURE]->(picture:Affkg) | picture {.media_type, .data}]) AS picture,
       [name IN $classified WHERE object[name + '_source'] = 'user'] AS stated
