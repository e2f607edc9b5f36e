// What was done? The steps of a task in order, or of a verb or an object over all videos
// Each runs from the reach to the release. `preconditions` held as it began; `effects` began (+) or ended (-) in it.
// @param video: video = null - only the steps of the video with this name or id
// @param verb: verb = null - only those of this verb, such as pour
// @param object: object = null - only those that act on or aim at this: an object's name, id or category
// @param least: number = 0 - the lowest confidence to show
// @param limit: count = null - how many to show, if not all
// @empty No step was found. `affkg query timeline --video NAME` shows what was seen.
CYPHER 5
CALL () {
  // @include objects
  MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT object, same WHERE $video IS NULL OR same = object
  UNWIND [(same)<-[:ACTS_ON|TARGET]-(step:Affkg) | step] AS step
  RETURN DISTINCT step
  UNION ALL
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND $object IS NULL
  UNWIND [(video)-[:HAS_STEP]->(step:Affkg) | step] AS step
  RETURN step
  UNION ALL
  MATCH (step:Affkg)
  USING INDEX SEEK step:Affkg(verb)
  WHERE step.verb STARTS WITH CASE WHEN $video IS NULL AND $object IS NULL THEN coalesce($verb, '') END
  RETURN step
}
WITH step WHERE step.verb = coalesce($verb, step.verb) AND step.confidence >= $least
WITH step, [(video:Affkg)-[:HAS_STEP]->(step) | video][0] AS video
ORDER BY video.name, video.id, step.index
LIMIT coalesce(toInteger($limit), 1000000000)
WITH step, video, [(step)-[:ACTS_ON]->(thing:Affkg) | thing][0] AS thing,
     [(step)-[:TARGET]->(target:Affkg) | target][0] AS target,
     COLLECT {
       UNWIND [(step)-[link:REQUIRES|ADDS|DELETES|EVIDENCE]->(episode:Affkg) | [type(link), episode]] AS pair
       WITH pair[0] AS role, pair[1] AS episode
       WITH DISTINCT role, [(subject:Entity)-[:SUBJECT_OF]->(episode) | subject.name][0] + ' ' + episode.relation
                           + coalesce(' ' + [(episode)-[:HAS_OBJECT]->(other) | other.name][0], '') AS text
       RETURN [role, text] ORDER BY role, text
     } AS facts
RETURN step.index AS index, step.verb AS verb, thing.name AS object, target.name AS target,
       [(step)-[:BY]->(hand:Affkg) | hand.name][0] AS by, step.start_s AS start_s, step.end_s AS end_s,
       step.confidence AS confidence, video.name AS video,
       [fact IN facts WHERE fact[0] = 'REQUIRES' | fact[1]] AS preconditions,
       [fact IN facts WHERE fact[0] IN ['ADDS', 'DELETES'] | CASE fact[0] WHEN 'ADDS' THEN '+' ELSE '-' END + fact[1]]
         AS effects,
       [fact IN facts WHERE fact[0] = 'EVIDENCE' | fact[1]] AS evidence,
       step.start_frame AS start_frame, step.end_frame AS end_frame, video.id AS video_id, step.id AS id,
       thing.id AS object_id, target.id AS target_id, thing.category AS category, target.category AS target_category
