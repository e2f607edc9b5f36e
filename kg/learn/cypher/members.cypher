UNWIND $rows AS row
MATCH (shape:Affkg {id: row.shape})
SET shape.cluster = row.cluster, shape.label = row.label
