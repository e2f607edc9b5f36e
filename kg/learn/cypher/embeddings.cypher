// The procedure stores 32-bit floats, which take half the room of a list's.
UNWIND $rows AS row
MATCH (shape:Affkg {id: row.shape})
CALL db.create.setNodeVectorProperty(shape, 'vector', row.embedding)
SET shape.embedding = shape.vector, shape.salience = row.salience
