// The links between other people's nodes and those of a video's nodes that a new analysis makes anew.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
UNWIND [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] + video AS owner
UNWIND [(owner)<-[:ABOUT]-(ours) | ours] + [(owner)-[:SUBJECT_OF|HAS_PICTURE]->(ours) | ours] AS ours
WITH ours WHERE ours:Affkg
UNWIND [(ours)-[link]-(other) WHERE NOT other:Affkg | [link, other]] AS found
WITH ours, found[0] AS link, found[1] AS other
RETURN ours.id AS id, type(link) AS type, properties(link) AS properties, endNode(link) = ours AS inward,
       elementId(other) AS node
