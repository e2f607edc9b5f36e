// All that learning needs: each distinct shape, where it is now, and how many graphlets have it.
MATCH (shape:Affkg)
WHERE shape.id STARTS WITH 'shape:'
CALL (shape) {
  MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
  WITH CASE WHEN graphlet.name IS NULL THEN graphlet.affordances ELSE [graphlet.name] END AS names,
       count(*) AS graphlets
  RETURN collect({names: names, graphlets: graphlets}) AS uses
}
RETURN shape.id AS id, shape.structure AS structure, shape.cluster AS cluster, shape.label AS label, uses,
       CASE WHEN $vectors THEN shape.vector END AS vector
ORDER BY id
