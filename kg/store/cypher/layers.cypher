// A video's spatial and temporal layers and its graphlets. Rows name nodes by their places in these lists,
// which is several times as fast as finding each by its id.
CALL () {
  UNWIND range(0, size($entities) - 1) AS place
  MATCH (node:Affkg {id: $entities[place]})
  WITH node ORDER BY place
  RETURN collect(node) AS entities
}
CALL () {
  UNWIND range(0, size($shapes) - 1) AS place
  MERGE (node:Affkg {id: $shapes[place].id})
  ON CREATE SET node:Shape, node += $shapes[place]
  WITH node ORDER BY place
  RETURN collect(node) AS shapes
}
CALL (entities) {
  UNWIND range(0, size($spatial) - 1) AS place
  WITH place, entities[$spatial[place].subject] AS subject, entities[$spatial[place].object] AS object
  CREATE (subject)-[:SUBJECT_OF]->(node:Affkg:SpatialRelation)
  SET node = $spatial[place].properties
  FOREACH (_ IN CASE WHEN object IS NULL THEN [] ELSE [1] END | CREATE (node)-[:HAS_OBJECT]->(object))
  WITH node ORDER BY place
  RETURN collect(node) AS spatial
}
CALL (spatial) {
  UNWIND $temporal AS row
  WITH spatial[row[0]] AS subject, row[1] AS relation, spatial[row[2]] AS object
  CREATE (subject)-[:SUBJECT_OF]->(:Affkg:TemporalRelation {relation: relation})-[:HAS_OBJECT]->(object)
}
UNWIND $graphlets AS row
WITH row, spatial, entities[row.about] AS about, entities[row.partner] AS partner, entities[row.third] AS third,
     shapes[row.shape] AS shape
CREATE (about)<-[:ABOUT]-(graphlet:Affkg:Graphlet)-[:PARTNER]->(partner), (graphlet)-[:HAS_SHAPE]->(shape)
SET graphlet = row.properties
FOREACH (_ IN CASE WHEN third IS NULL THEN [] ELSE [1] END | CREATE (graphlet)-[:THIRD]->(third))
FOREACH (episode IN [place IN row.includes | spatial[place]] | CREATE (graphlet)-[:INCLUDES]->(episode))
