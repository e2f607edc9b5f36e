// A video's spatial and temporal layers and its graphlets. Rows name nodes by their places in these lists,
// which is several times as fast as finding each by its id.
CALL {
  UNWIND range(0, size($stored) - 1) AS place
  MATCH (node:Affkg {id: $stored[place]})
  WITH node ORDER BY place
  RETURN collect(node) AS stored
}
CALL {
  WITH stored
  UNWIND range(0, size($spatial) - 1) AS place
  WITH place, $spatial[place] AS row, stored[$spatial[place][0]] AS subject, stored[$spatial[place][1]] AS object
  CREATE (subject)-[:SUBJECT_OF]->(node:Affkg:SpatialRelation)
  SET node = row[2]
  FOREACH (_ IN CASE WHEN object IS NULL THEN [] ELSE [1] END | CREATE (node)-[:HAS_OBJECT]->(object))
  WITH node ORDER BY place
  RETURN collect(node) AS spatial
}
FOREACH (row IN $temporal | FOREACH (subject IN [spatial[row[0]]] | FOREACH (object IN [spatial[row[2]]] |
  CREATE (subject)-[:SUBJECT_OF]->(:Affkg:TemporalRelation {relation: row[1]})-[:HAS_OBJECT]->(object))))
FOREACH (row IN $graphlets |
  CREATE (graphlet:Affkg:Graphlet)
  SET graphlet = row.properties
  FOREACH (about IN [stored[row.about]] | CREATE (graphlet)-[:ABOUT]->(about))
  FOREACH (partner IN [stored[row.partner]] | CREATE (graphlet)-[:PARTNER]->(partner))
  FOREACH (third IN [place IN row.third | stored[place]] | CREATE (graphlet)-[:THIRD]->(third))
  FOREACH (shape IN [stored[row.shape]] | CREATE (graphlet)-[:HAS_SHAPE]->(shape))
  FOREACH (episode IN [place IN row.includes | spatial[place]] | CREATE (graphlet)-[:INCLUDES]->(episode)))
