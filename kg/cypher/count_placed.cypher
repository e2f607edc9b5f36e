MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg)
RETURN count(graphlet.novel) AS placed, count(CASE WHEN graphlet.novel THEN 1 END) AS novel
