// The learned clusters, largest first, with examples
// @param examples: count = 3 - how many examples to show of each
// @empty Run `affkg learn` after ingesting.
CYPHER 5
MATCH (cluster:Affkg)
USING INDEX SEEK cluster:Affkg(id)
WHERE cluster.id STARTS WITH 'cluster:' AND cluster.leaf
RETURN cluster.name AS name, cluster.size AS size, cluster.summary AS typical,
       COLLECT {
         MATCH (cluster)<-[:IN_CLUSTER]-(graphlet)
         WITH graphlet LIMIT toInteger($examples) + 200 // any of a large cluster will do
         WITH graphlet ORDER BY graphlet.id LIMIT toInteger($examples)
         WITH [(graphlet)-[:ABOUT]->(object) | object][0] AS object, [(graphlet)-[:PARTNER]->(partner) | partner][0] AS partner
         RETURN object.name + ' with ' + partner.name + ' in ' + [(home:Affkg)-[:HAS_ENTITY]->(object) | home.name][0]
           AS example ORDER BY example
       } AS examples,
       cluster.id AS id
ORDER BY size DESC, id
