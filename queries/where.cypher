// Where was this object at a time, or where was it last seen?
// With no time, it gives the last moment that anything is known, in each video of the same physical object:
// the latest video first, and those with no date last. `doubtful` has the places that perception was not sure of.
// `box` is from `seen_s`, the last time up to then that it was in view.
// @param object: object - an object's name or id
// @param video: video = null - the video that it is in, by name or id
// @param time: seconds = null - from the start of the recording
// @param sure: number = 0.7 - an episode with a lower confidence is doubtful
// @param limit: count = 100 - how many videos to show
// @empty Nothing is known of it at that time.
CYPHER 5
MATCH (named:Affkg)
USING INDEX SEEK named:Affkg(id) USING INDEX SEEK named:Affkg(name)
WHERE (named.id = coalesce($video, $object) OR named.name = coalesce($video, $object))
  AND (named:Video XOR $video IS NULL)
UNWIND [(named)-[:HAS_ENTITY]->(entity:Affkg) | entity] + named AS object
WITH object
WHERE 'Entity' IN labels(object) AND $object IN [object.id, object.name]
UNWIND CASE WHEN $time IS NULL THEN COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) RETURN DISTINCT same } ELSE [object] END
  AS same
WITH same, min(same <> object) AS same_as
WITH same, same_as, [(home:Affkg)-[:HAS_ENTITY]->(same) | home][0] AS video
ORDER BY coalesce(video.started, '') DESC, CASE WHEN video.started IS NOT NULL THEN video.start_s END DESC,
         same_as, video.name, same.id
LIMIT toInteger($limit)
WITH *, video.times AS times,
     [(same)-[link:HAS_OBJECT|SUBJECT_OF]-(episode)
      WHERE episode.relation = 'Adj' OR episode.relation IN ['Cont', 'Sup', 'C'] AND type(link) = 'HAS_OBJECT' |
      [episode, episode.end_frame]] AS episodes
WITH *, CASE
  WHEN $time IS NULL THEN reduce(last = coalesce(same.last_frame, -1), one IN episodes |
                                 CASE WHEN one[1] > last THEN one[1] ELSE last END)
  WHEN times IS NULL THEN toInteger($time * video.fps + 1e-6)
  WHEN $time + 1e-6 < times[-1] + 1 / video.fps THEN size([taken IN times WHERE taken <= $time + 1e-6]) - 1
END AS frame, [(same)-[:HAS_TRACK]->(track) | track][0] AS track
WHERE 0 <= frame < video.frames
WITH *, size([seen IN track.frames WHERE seen <= frame]) - 1 AS place, COLLECT {
  UNWIND [one IN episodes WHERE frame <= one[1] | one[0]] AS episode
  MATCH (other)-[:SUBJECT_OF|HAS_OBJECT]-(episode)
  WHERE episode.start_frame <= frame AND other <> same AND other.kind IS NOT NULL
  RETURN episode {.relation, other: other.name, sure: coalesce(episode.confidence, 1.0) >= $sure} ORDER BY other.name
} AS holding
WHERE place >= 0 OR holding <> []
WITH *, coalesce(times[frame], frame / video.fps) AS time_s, CASE WHEN place >= 0 THEN track.frames[place] END AS seen
WITH *, datetime(video.started) + duration({seconds: time_s}) AS moment
ORDER BY coalesce(moment.epochMillis, -9223372036854775807) DESC, same_as, video.name, same.id
RETURN same.name AS object, video.name AS video, time_s,
       [one IN holding WHERE one.sure AND one.relation = 'Cont' | one.other] AS inside,
       [one IN holding WHERE one.sure AND one.relation = 'Sup' | one.other] AS on,
       [one IN holding WHERE one.sure AND one.relation = 'C' | one.other] AS touched_by,
       [one IN holding WHERE one.sure AND one.relation = 'Adj' | one.other] AS next_to,
       coalesce(times[seen], seen / video.fps) AS seen_s,
       CASE WHEN place >= 0 THEN track.boxes[4 * place..4 * place + 4] END AS box, same.id AS id, same_as,
       [one IN holding WHERE NOT one.sure |
        {Cont: 'inside ', Sup: 'on ', C: 'touched by ', Adj: 'next to '}[one.relation] + one.other] AS doubtful,
       CASE WHEN moment IS NOT NULL THEN toString(datetime.truncate('second', moment)) END AS date
