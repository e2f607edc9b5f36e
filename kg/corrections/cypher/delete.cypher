MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
FOREACH (node IN [(video)-[:HAS_CORRECTION|HAS_CORRECTION_LOG]->(node:Affkg) | node] | DETACH DELETE node)
