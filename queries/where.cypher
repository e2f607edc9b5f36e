// Where was this object at a time, or where was it last seen?
// With no time, it gives the last moment that anything is known, in each video of the same physical object:
// the latest video first, and those with no date last. `doubtful` has the places that perception was not sure of.
// `box` is from `seen_s`, the last time up to then that it was in view.
// `position` is its centre in metres, and `orientation` a quaternion x, y, z, w, both in `world_frame`.
// `in_sight` is for that time, or with none for the video's end. Out of sight, it moves with what it `follows`.
// @param object: object - an object's name, id or category
// @param video: video = null - the video that it is in, by name or id
// @param time: seconds = null - from the start of the recording
// @param sure: number = 0.7 - an episode with a lower confidence is doubtful
// @param limit: count = 100 - how many videos to show
// @empty Nothing is known of it at that time.
CYPHER 5
// @include objects
UNWIND CASE WHEN $time IS NULL AND COUNT { (object)-[:SAME_AS]-() } > 0
            THEN COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) RETURN DISTINCT same } ELSE [object] END AS same
WITH same, min(same <> object) AS same_as
WITH same, same_as, [(home:Affkg)-[:HAS_ENTITY]->(same) | home][0] AS video
ORDER BY coalesce(video.started, '') DESC, CASE WHEN video.started IS NOT NULL THEN video.start_s END DESC,
         same_as, video.name, same.id
LIMIT toInteger($limit)
WITH *, video.times AS times,
     [(same)-[link:HAS_OBJECT|SUBJECT_OF]-(episode)
      WHERE episode.relation = 'Adj' OR episode.relation IN ['Cont', 'Sup', 'C'] AND type(link) = 'HAS_OBJECT' |
      [episode, episode.end_frame]] AS episodes,
     [(same)-[:HAS_PATH]->(path) | path][0] AS path
WITH *, CASE
  WHEN $time IS NULL THEN reduce(last = coalesce(same.last_frame, -1), one IN episodes + [[path, path.frames[-1]]] |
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
WHERE place >= 0 OR holding <> [] OR path.frames[0] <= frame
WITH *, coalesce(times[frame], frame / video.fps) AS time_s, CASE WHEN place >= 0 THEN track.frames[place] END AS seen
// It and the containers around it, each with the frame from which it is in the next. The longest chain counts.
WITH *, CASE WHEN seen = frame OR none(one IN holding WHERE one.sure AND one.relation = 'Cont') THEN [[same, frame]] ELSE COLLECT {
  MATCH (same) ((content)<-[:HAS_OBJECT]-(within {relation: 'Cont'})<-[:SUBJECT_OF]-(container)
                WHERE within.start_frame <= frame <= within.end_frame AND coalesce(within.confidence, 1.0) >= $sure){1,4}
  RETURN [n IN range(0, size(content) - 1) | [content[n], within[n].start_frame]] + [[container[-1], frame]]
  ORDER BY size(content) DESC, container[-1].id LIMIT 1
}[0] END AS chain
// Each one's own path counts until it is in the next, and for as long as it is still seen or has rows.
WITH *, COLLECT {
  UNWIND chain AS link
  WITH link[0] AS entity, link[1] AS entered
  MATCH (entity)-[:HAS_PATH]->(own)
  WHERE own.frames[0] <= frame
  RETURN {name: entity.name, is_container: entity <> same, frames: own.frames, points: own.points,
          reach: coalesce(sqrt(entity.size[0] ^ 2 + entity.size[1] ^ 2 + entity.size[2] ^ 2) / 2, 0.25),
          until: CASE WHEN entered = frame THEN frame ELSE
            reduce(last = entered, known IN own.frames + [(entity)-[:HAS_TRACK]->(boxes) | boxes.frames][0] |
                   CASE WHEN last < known <= frame THEN known ELSE last END) END}
} AS legs
WITH *, reduce(ends = [0], leg IN legs | ends + CASE WHEN leg = legs[-1] THEN frame
                                                     WHEN leg.until > ends[-1] THEN leg.until ELSE ends[-1] END) AS ends
WITH *, COLLECT {
  UNWIND range(0, size(legs) - 1) AS n
  WITH legs[n] AS leg, ends[n..n + 2] AS moments
  RETURN [at IN moments | head([row IN [size([known IN leg.frames[1..] WHERE known <= at])] |
          head([share IN [CASE WHEN leg.frames[row] < at < leg.frames[row + 1]
                               THEN toFloat(at - leg.frames[row]) / (leg.frames[row + 1] - leg.frames[row]) ELSE 0 END] |
                [axis IN range(3 * row, 3 * row + 2) |
                 (1 - share) * leg.points[axis] + share * coalesce(leg.points[axis + 3], 0)]])])] + leg.reach
} AS moves
// A container adds its own movement. What was last known out of its reach is at its centre.
WITH *, reduce(position = moves[0][1], move IN moves[1..] | CASE
       WHEN reduce(sum = 0, axis IN [0, 1, 2] | sum + (position[axis] - move[0][axis]) ^ 2) > move[2] ^ 2 THEN move[1]
       ELSE [axis IN [0, 1, 2] | position[axis] + move[1][axis] - move[0][axis]] END) AS position,
     size([known IN path.rotation_frames WHERE known <= frame]) - 1 AS row
WITH *, CASE WHEN row >= 0 THEN path.quaternions[4 * row..4 * row + 4] END AS before, path.quaternions[4 * row + 4..4 * row + 8] AS after,
     toFloat(frame - path.rotation_frames[row]) / (path.rotation_frames[row + 1] - path.rotation_frames[row]) AS share
WITH *, reduce(sum = 0, n IN range(0, 3) | sum + before[n] * after[n]) AS cosine
WITH *, CASE WHEN abs(cosine) < 0.9999 THEN acos(abs(cosine)) END AS angle
WITH *, CASE WHEN angle IS NULL THEN before ELSE [n IN range(0, 3) |
       (sin((1 - share) * angle) * before[n] + sin(share * angle) * CASE WHEN cosine < 0 THEN -after[n] ELSE after[n] END)
       / sin(angle)] END AS orientation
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
       CASE WHEN moment IS NOT NULL THEN toString(datetime.truncate('second', moment)) END AS date,
       [value IN position | round(value, 3)] AS position, [value IN orientation | round(value, 4)] AS orientation,
       CASE WHEN position IS NOT NULL THEN video.world_frame END AS world_frame,
       coalesce(seen = frame, false)
         AND ($time IS NOT NULL OR none(last IN [(video)-[:HAS_ENTITY]->(other) | other.last_frame] WHERE coalesce(last > seen, false)))
         AS in_sight,
       [leg IN legs WHERE leg.is_container | leg.name][0] AS follows, same.category AS category
