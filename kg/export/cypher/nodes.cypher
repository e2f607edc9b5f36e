// The nodes of some videos that have one of $labels, with the links that leave them.
// A row holds all of one video's or entity's, as the driver takes longer over a row than over what is in it.
UNWIND $videos AS id
WITH id ORDER BY id
CALL (id) {
  MATCH (video:Affkg {id: id})
  USING INDEX SEEK video:Affkg(id)
  UNWIND [video] + [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS owner
  CALL (owner) {
    UNWIND [owner]
           + [(owner)-[:SUBJECT_OF|HAS_TRACK|HAS_JOINT|HAS_PICTURE|HAS_PATH|HAS_GRIP|HAS_STEP|HAS_CORRECTION|HAS_CORRECTION_LOG]
              ->(owned:Affkg) | owned]
           + CASE WHEN 'Graphlet' IN $labels THEN [(owner)<-[:ABOUT]-(owned:Affkg) | owned] ELSE [] END AS node
    WITH node, [label IN labels(node) WHERE label IN $labels][0] AS label
    WHERE label IS NOT NULL
    RETURN collect([
      label,
      CASE WHEN label = 'Graphlet' THEN node {.*, embedding: null}
           WHEN label = 'Entity' AND NOT 'Picture' IN $labels
           THEN node {.*, appearance: null, palette: null, image_embedding: null}
           WHEN label = 'SpatialRelation' THEN node {.*, confidence: coalesce(node.confidence, 1.0)}
           ELSE properties(node) END,
      [(node)-[link]->(other)
       WHERE 'Affkg' IN labels(other) AND other.id IS NOT NULL AND any(kind IN labels(other) WHERE kind IN $labels) |
       [type(link), other.id, properties(link)]],
      CASE WHEN label = 'SpatialRelation' AND 'TemporalRelation' IN $labels
           THEN [(node)-[:SUBJECT_OF]->(temporal:Affkg)-[:HAS_OBJECT]->(other) | [temporal.relation, other.id]] END,
      CASE WHEN label = 'Entity'
           THEN [(node)-[link:REFERS_TO]->(other:!Affkg) | {properties: properties(link), node: elementId(other)}] END
    ]) AS nodes
  }
  RETURN owner.id AS owner, nodes
}
RETURN id, owner, nodes
ORDER BY id
