// Some videos' episodes without the gaps, and their entities, with the tracks of what is touched or moves.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
WITH video, [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS entities
RETURN video.id AS video, video.fps AS fps, video.times AS times,
       [entity IN entities | [
         entity.id, entity.kind, [(entity)-[:PART_OF]->(whole:Affkg) | whole.id][0],
         CASE WHEN entity.kind = 'object'
               AND any(relation IN [(entity)-[:SUBJECT_OF|HAS_OBJECT]-(episode) | episode.relation]
                       WHERE relation IN ['C', 'moving', 'carried'])
              THEN [(entity)-[:HAS_TRACK]->(track) | [track.frames, track.boxes]][0] END
       ]] AS entities,
       [(video)-[:HAS_ENTITY]->(subject)-[:SUBJECT_OF]->(episode:Affkg) WHERE NOT episode.relation IN $gaps | [
         episode.start_frame, episode.end_frame, episode.id, episode.relation, subject.id,
         [(episode)-[:HAS_OBJECT]->(object) | object.id][0], coalesce(episode.confidence, 1.0)
       ]] AS episodes
