// One tracker runs through a live stream, so an id means one object in a part and in the parts beside it.
MATCH (video:Affkg {id: $video})
MATCH (namesake:Affkg:Video {name: video.name})
WHERE video.continues = namesake.id OR namesake.continues = video.id
WITH CASE WHEN video.continues = namesake.id THEN video ELSE namesake END AS part
MATCH (part)-[:HAS_ENTITY]->(later:Affkg {kind: 'object'})
WHERE NOT (later)-[:SAME_AS]->(:Affkg)
MATCH (earlier:Affkg {id: part.continues + substring(later.id, size(part.id))})
WHERE NOT (earlier)-[:SAME_AS*]->(later)
CREATE (later)-[:SAME_AS {confidence: 1.0}]->(earlier)
