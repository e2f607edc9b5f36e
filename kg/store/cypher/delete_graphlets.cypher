// A shape goes with its last graphlet.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg)-[:HAS_SHAPE]->(shape:Affkg)
WITH shape, collect(graphlet) AS graphlets
WITH shape, graphlets, COUNT { (shape)<-[:HAS_SHAPE]-() } = size(graphlets) AS unused
FOREACH (node IN graphlets + CASE WHEN unused THEN [shape] ELSE [] END | DETACH DELETE node)
