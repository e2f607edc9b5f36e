// What usually happens before, during and after an interaction?
// The interactions are the evidence for an affordance: `it` has the affordance, and `partner` is the other party.
// `when` is the Allen relation of an episode of either to the interaction, and `start_s` the median time from
// the interaction's start to its own.
// @param affordance: affordance - such as can-contain
// @param object: object = null - only this object's interactions, in all videos of it
// @param video: video = null - only in this video; with an object, the video that it is in
// @param within: seconds = 5 - the longest pause between the two
// @param sample: count = 200 - the most interactions to count, taken in order of id, which is as good as at random
// @param sure: number = 0.7 - an episode with a lower confidence is doubtful, and is not counted
// @param limit: count = 15 - how many of the commonest to show
// @empty No stored video shows this affordance with anything near it in time.
CYPHER 5
MATCH (affordance:Affkg {id: 'affordance:' + $affordance})
USING INDEX SEEK affordance:Affkg(id)
CALL (affordance) {
  // @include objects
  MATCH (object)-[:SAME_AS*0..]-(it:Affkg)
  RETURN DISTINCT it
  UNION ALL
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video) AND $object IS NULL
  UNWIND [(video)-[:HAS_ENTITY]->(it:Affkg) | it] AS it
  RETURN it
  UNION ALL
  WITH affordance WHERE coalesce($video, $object) IS NULL
  MATCH (affordance)<-[:AFFORDS {source: 'observed'}]-(it:Affkg)
  RETURN it
}
WITH affordance, it ORDER BY it.id LIMIT toInteger($sample) + 1000
UNWIND [(it)-[link:AFFORDS {source: 'observed'}]->(to) WHERE to = affordance | link.evidence][0] AS id
WITH it, id LIMIT toInteger($sample)
MATCH (anchor:Affkg {id: id})
USING INDEX SEEK anchor:Affkg(id)
WITH collect({
  it: it, anchor: anchor, times: anchor {.start_s, .end_s, .start_frame, .end_frame},
  partner: [end IN [(subject)-[:SUBJECT_OF]->(anchor) | subject] + [(anchor)-[:HAS_OBJECT]->(target) | target]
            WHERE end <> it][0]
}) AS interactions
UNWIND interactions AS interaction
// What else a table or a hand does meanwhile is no part of this interaction.
UNWIND [party IN [interaction.it, interaction.partner] WHERE party.kind = 'object'] AS party
WITH size(interactions) AS total, party, collect(interaction) AS involved
MATCH (party)-[link:SUBJECT_OF|HAS_OBJECT]-(episode)
WHERE NOT episode.relation IN ['NI', 'DC', 'DR'] AND coalesce(episode.confidence, 1.0) >= $sure
WITH total, involved, episode, CASE type(link)
  WHEN 'SUBJECT_OF' THEN [party, [(episode)-[:HAS_OBJECT]->(target) | target][0]]
  ELSE [[(subject)-[:SUBJECT_OF]->(episode) | subject][0], party]
END AS ends, episode {.relation, .start_s, .end_s, .start_frame, .end_frame} AS times
UNWIND [one IN involved WHERE times.end_s >= one.times.start_s - $within AND times.start_s <= one.times.end_s + $within
                     AND episode <> one.anchor] AS one
WITH total, one, ends, times AS episode, one.times AS anchor
WITH total, [one.it, one.anchor] AS interaction, episode.relation AS relation, episode.start_s - anchor.start_s AS offset,
     [end IN ends | CASE end WHEN one.it THEN 'it' WHEN one.partner THEN 'partner' ELSE end.kind END] AS roles,
     CASE
       WHEN episode.end_frame + 1 < anchor.start_frame THEN 'before'
       WHEN episode.end_frame + 1 = anchor.start_frame THEN 'meets'
       WHEN anchor.end_frame + 1 < episode.start_frame THEN 'after'
       WHEN anchor.end_frame + 1 = episode.start_frame THEN 'met-by'
       ELSE [['overlaps', 'finished-by', 'contains'], ['starts', 'equals', 'started-by'], ['during', 'finishes', 'overlapped-by']]
            [sign(episode.start_frame - anchor.start_frame) + 1][sign(episode.end_frame - anchor.end_frame) + 1]
     END AS allen
WITH total, roles, relation, allen, interaction, min(offset) AS offset
WITH total, roles[0] AS subject, relation, roles[1] AS object, allen, count(*) AS times, percentileCont(offset, 0.5) AS start_s
ORDER BY times DESC, start_s, subject, relation, object, allen LIMIT toInteger($limit)
RETURN allen AS when, subject, relation, object, times, total AS of, round(1.0 * times / total, 2) AS share,
       round(start_s, 2) AS start_s
