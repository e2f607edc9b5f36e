// What differs between two videos?
// Counts of entities, observed affordances, episodes and clusters, where the two are not equal. In an episode, a
// thing goes by its name, or by that of the same physical object in the first video. A mere number, such as
// object-2, means nothing in another video, and gives way to the category or the kind. Doubtful episodes, and the
// graphlets that have one, are counted apart.
// @param video: video - a video's name or id
// @param other: video - another's
// @param sure: number = 0.7 - an episode with a lower confidence is doubtful
// @empty The two are alike in all that is compared.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
WITH video
MATCH (other:Affkg)
USING INDEX SEEK other:Affkg(id) USING INDEX SEEK other:Affkg(name)
WHERE (other.id = $other OR other.name = $other) AND 'Video' IN labels(other)
CALL (video, other) {
  WITH [side IN [video, other] | [(side)-[:HAS_ENTITY]->(entity:Affkg) | entity]] AS sides
  UNWIND [0, 1] AS side
  WITH side, sides[side] AS entities, COLLECT {
    UNWIND sides[side] AS entity
    WITH entity, COLLECT {
      MATCH (entity)-[:SAME_AS*1..]-(same) WITH DISTINCT same WHERE same <> entity AND same IN sides[1 - side] RETURN same
    }[0] AS twin
    RETURN CASE
      WHEN twin IS NOT NULL THEN [entity, twin][side].name
      WHEN entity.name =~ '(object|surface|hand|head|body)-[0-9]+' THEN coalesce(entity.category, entity.kind)
      ELSE entity.name
    END
  } AS names
  UNWIND range(0, size(entities) - 1) AS place
  WITH side, entities, names, entities[place] AS entity, names[place] AS name
  UNWIND [['entities', entity.kind]] +
    [(entity)-[:AFFORDS {source: 'observed'}]->(affordance)
     WHERE NOT affordance IN [(entity)-[:DOES_NOT_AFFORD]->(denied) | denied] | ['affordances', affordance.name]] +
    [(entity)<-[:ABOUT]-(graphlet)-[:IN_CLUSTER]->(cluster) |
     [CASE WHEN [(graphlet)-[:INCLUDES]->(weak) WHERE weak.confidence < $sure | 1] = [] THEN 'clusters' ELSE 'doubtful clusters' END,
      coalesce(cluster.name, cluster.id)]] +
    COLLECT {
      MATCH (entity)-[:SUBJECT_OF]->(episode)
      WHERE NOT episode.relation IN ['NI', 'DC', 'DR']
      WITH episode, [(episode)-[:HAS_OBJECT]->(target) | target][0] AS target
      WITH episode, [at IN range(0, size(entities) - 1) WHERE entities[at] = target | names[at]][0] AS target
      WITH episode, CASE WHEN episode.relation = 'Adj' AND target < name THEN [target, name] ELSE [name, target] END AS ends
      RETURN [CASE WHEN episode.confidence < $sure THEN 'doubtful episodes' ELSE 'episodes' END,
              ends[0] + ' ' + episode.relation + coalesce(' ' + ends[1], '')]
    } AS fact
  RETURN fact, sum(1 - side) AS in_video, sum(side) AS in_other
}
WITH * WHERE in_video <> in_other
RETURN fact[0] AS aspect, fact[1] AS what, in_video, in_other, video.id AS video_id, other.id AS other_id
ORDER BY video_id, other_id, aspect, what
