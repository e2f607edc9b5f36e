// How was this object, or this kind of object, grasped?
// One row for each grip, in all videos of it: those that `lifted` it first, from the commonest `side` down.
// `side` is where the hand came from: top, side, end or bottom; `elevation` is that in degrees over the level.
// `height` is over the object's base and `radius` from its upright axis, in metres. `offset` and `approach` are in
// its own frame. `share` is of all the grips that were found, for those with this `side` and `lifted`.
// @param object: object - an object's name, id or category
// @param video: video = null - the video that it is in, by name or id
// @param sure: number = 0.7 - a contact with a lower confidence is left out
// @param limit: count = 100 - how many grips to show
// @empty No grip of it is known. Grips need depth, and a hand that shows.
CYPHER 5
// @include objects
MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
WITH DISTINCT same
MATCH (same)-[:HAS_GRIP]->(grip)
WHERE grip.confidence >= $sure
WITH grip.lifted AS lifted, grip.side AS side, collect([same, grip]) AS alike
WITH collect([lifted, side, alike]) AS groups, sum(size(alike)) AS total
UNWIND groups AS group
UNWIND group[2] AS one
WITH group[0] AS lifted, group[1] AS side, toFloat(size(group[2])) / total AS share, one[0] AS same, one[1] AS grip
ORDER BY lifted DESC, side IS NULL, share DESC, side, same.id, grip.frame, grip.id
LIMIT toInteger($limit)
WITH *, [(home:Affkg)-[:HAS_ENTITY]->(same) | home][0] AS video
RETURN same.name AS object, video.name AS video, grip.time_s AS time_s, [(grip)-[:BY]->(hand) | hand.name][0] AS hand,
       lifted, side, round(share, 2) AS share, grip.elevation AS elevation, grip.height AS height,
       grip.height_share AS height_share, grip.radius AS radius, grip.offset AS offset, grip.own_approach AS approach,
       grip.point AS point, video.world_frame AS world_frame, grip.confidence AS confidence, same.id AS id,
       video.id AS video_id, grip.start_frame AS start_frame, grip.end_frame AS end_frame, same.category AS category
