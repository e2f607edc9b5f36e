// A video's observed affordances and its steps: a key that a new analysis would give them too, and their words.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
CALL (video) {
  MATCH (video)-[:HAS_ENTITY]->(entity)-[link:AFFORDS]->(affordance)
  WHERE link.source = 'observed'
  RETURN [entity.id, affordance.name] AS key, entity.name + ': ' + affordance.name AS words
  UNION ALL
  MATCH (video)-[:HAS_STEP]->(step)-[:ACTS_ON]->(entity)
  WITH step, entity, [(step)-[:TARGET]->(target) | target][0] AS target
  RETURN [entity.id, step.verb, coalesce(target.id, '')] AS key,
         'step ' + step.verb + ' ' + entity.name + coalesce(' -> ' + target.name, '') AS words
}
RETURN key, words
