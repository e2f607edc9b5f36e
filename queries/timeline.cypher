// A video's episodes in order of time
// @param video: video - a video's name or id
// @param gaps: boolean = false - also show NI, DC and DR, which say that nothing holds
// @empty `affkg query videos` lists the videos.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
UNWIND [(video)-[:HAS_ENTITY]->(subject:Affkg) | subject] AS subject
UNWIND [(subject)-[:SUBJECT_OF]->(episode:Affkg) WHERE $gaps OR NOT episode.relation IN ['NI', 'DC', 'DR'] | episode]
  AS episode
WITH *, [(episode)-[:HAS_OBJECT]->(object:Affkg) | object][0] AS target
RETURN episode.start_s AS start_s, episode.end_s AS end_s, subject.name AS subject,
       episode.relation AS relation, target.name AS object,
       episode.calculus AS calculus, episode.start_frame AS start_frame, episode.end_frame AS end_frame,
       video.id AS video_id, coalesce(episode.confidence, 1.0) AS confidence,
       subject.category AS subject_category, target.category AS object_category
ORDER BY video_id, start_frame, end_frame, subject, relation, object
