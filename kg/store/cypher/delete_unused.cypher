// Of the shapes and clusters in $rows, those that have no graphlet left.
UNWIND $rows AS row
MATCH (node:Affkg {id: row.id})
WHERE CASE WHEN node:Shape THEN COUNT { (node)<-[:HAS_SHAPE]-() } ELSE node.size END = 0
DETACH DELETE node
