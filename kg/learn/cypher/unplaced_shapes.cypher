UNWIND $ids AS id
MATCH (shape:Affkg {id: id})
WHERE shape.vector IS NULL
RETURN id, shape.structure AS structure
