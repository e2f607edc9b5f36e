// The frames and the entities of an episode, a step or a graphlet; or, given an entity, of the surest episode
// that showed its $affordance.
MATCH (node:Affkg {id: $id})
USING INDEX SEEK node:Affkg(id)
CALL (node) {
  WITH node WHERE $affordance IS NULL AND node.start_frame IS NOT NULL
  RETURN node AS moment
  UNION
  UNWIND [(node)-[link:AFFORDS]->(affordance) WHERE affordance.name = $affordance | link.evidence] AS evidence
  UNWIND evidence AS id
  MATCH (moment:Affkg {id: id})
  RETURN moment ORDER BY moment.confidence DESC, moment.start_frame LIMIT 1
}
RETURN moment.start_frame AS first, moment.end_frame AS last,
       [(moment)-[:SUBJECT_OF|HAS_OBJECT|ACTS_ON|TARGET|BY|ABOUT|PARTNER|THIRD]-(entity:Entity) | entity.id] AS entities
