UNWIND $rows AS row
MATCH (later:Affkg {id: row.later})
MATCH (earlier:Affkg {id: row.earlier})
CREATE (later)-[:SAME_AS {confidence: row.confidence}]->(earlier)
