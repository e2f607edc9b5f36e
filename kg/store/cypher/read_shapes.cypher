// All that learning needs: each distinct shape, and how many graphlets have it.
MATCH (shape:Affkg)
WHERE shape.id STARTS WITH 'shape:'
CALL {
  WITH shape
  MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
  WITH graphlet.affordances AS affordances, count(*) AS graphlets
  RETURN collect({affordances: affordances, graphlets: graphlets}) AS uses
}
RETURN shape.id AS id, shape.structure AS structure, uses
ORDER BY id
