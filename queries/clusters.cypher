// The learned clusters, largest first, with examples
// @param examples: count = 3 - how many examples to show of each
// @empty Run `affkg learn` after ingesting.
MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf
RETURN cluster.name AS name, cluster.size AS size, cluster.summary AS typical,
       COLLECT {
         MATCH (cluster)<-[:IN_CLUSTER]-(graphlet:Affkg)
         WITH graphlet ORDER BY graphlet.id LIMIT $examples
         MATCH (video:Affkg)-[:HAS_ENTITY]->(object)<-[:ABOUT]-(graphlet)-[:PARTNER]->(partner)
         RETURN object.name + ' with ' + partner.name + ' in ' + video.name AS example ORDER BY example
       } AS examples,
       cluster.id AS id
ORDER BY size DESC, id
