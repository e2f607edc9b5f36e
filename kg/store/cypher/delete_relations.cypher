MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(:Affkg)-[:SUBJECT_OF]->(spatial:Affkg)
WITH spatial, [(spatial)-[:SUBJECT_OF]->(temporal:Affkg) | temporal] AS temporals
FOREACH (node IN temporals + [spatial] | DETACH DELETE node)
