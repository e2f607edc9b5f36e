// Objects afford the names of their graphlets' $clusters, in one $video or in all. The evidence is the pair's
// sure episodes. What a pattern of the same name found stays as it is.
CALL () {
  // By their shapes, since after a large run the graphlets follow only later.
  MATCH (shape:Affkg)
  USING INDEX SEEK shape:Affkg(id)
  WHERE shape.id STARTS WITH CASE WHEN $video IS NULL THEN 'shape:' END
  UNWIND [row IN $clusters WHERE row.id = shape.cluster] AS row
  MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
  RETURN row.name AS name, graphlet
  UNION ALL
  MATCH (video:Affkg {id: coalesce($video, '')})
  USING INDEX SEEK video:Affkg(id)
  UNWIND [(video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg) | graphlet] AS graphlet
  UNWIND [row IN $clusters WHERE row.id = graphlet.cluster] AS row
  RETURN row.name AS name, graphlet
}
WITH name, graphlet, [(graphlet)-[:ABOUT]->(entity) | entity][0] AS entity,
     [(graphlet)-[:PARTNER]->(partner) | partner][0] AS partner
UNWIND [(graphlet)-[:INCLUDES]->(episode) | episode] AS episode
WITH name, entity, partner, episode, coalesce(episode.confidence, 1.0) AS confidence,
     [(subject:Entity)-[:SUBJECT_OF]->(episode) | subject] + [(episode)-[:HAS_OBJECT]->(object) | object] AS ends
WHERE entity IN ends AND partner IN ends AND NOT episode.relation IN $gaps AND confidence >= $doubtful
WITH name, entity, episode, confidence ORDER BY episode.start_frame, episode.id
WITH name, entity, collect(DISTINCT episode) AS seen, max(confidence) AS confidence
WHERE NOT name IN [(entity)-[:AFFORDS {source: 'observed'}]->(known) | known.name]
WITH name, collect({entity: entity, seen: seen, confidence: confidence}) AS rows
MERGE (affordance:Affkg {id: 'affordance:' + name})
SET affordance:Affordance, affordance.name = name, affordance.learned = true
WITH affordance, rows
UNWIND rows AS row
WITH affordance, row.entity AS entity, row.seen AS seen, row.confidence AS confidence
CREATE (entity)-[:AFFORDS {
  source: 'observed', learned: true, confidence: confidence, evidence: [episode IN seen | episode.id],
  start_s: seen[0].start_s, end_s: seen[0].end_s
}]->(affordance)
