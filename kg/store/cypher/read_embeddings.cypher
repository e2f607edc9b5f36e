UNWIND $ids AS id
MATCH (object:Affkg {id: id})
USING INDEX SEEK object:Affkg(id)
RETURN id, object.image_embedding AS embedding, object.size AS size, object.category AS category
