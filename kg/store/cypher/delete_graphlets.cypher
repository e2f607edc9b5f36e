// A shape goes with its last graphlet.
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg)-[:HAS_SHAPE]->(shape:Affkg)
WITH shape, collect(graphlet) AS graphlets
WITH shape, graphlets, COUNT { (shape)<-[:HAS_SHAPE]-() } = size(graphlets) AS unused
FOREACH (node IN graphlets + CASE WHEN unused THEN [shape] ELSE [] END | DETACH DELETE node)
