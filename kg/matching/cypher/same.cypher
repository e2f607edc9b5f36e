// Returns one end of each link that a name may pass along.
UNWIND $rows AS row
MATCH (later:Affkg {id: row.later})
MATCH (earlier:Affkg {id: row.earlier})
CREATE (later)-[:SAME_AS {confidence: row.confidence}]->(earlier)
WITH * WHERE any(end IN [later, earlier] WHERE NOT end.id ENDS WITH '/' + end.name)
RETURN later.id AS id
