// The stored videos
// `started` is the recording's own date in UTC, and `source` the path that it was last read from.
// @empty Nothing is stored yet. Run `affkg ingest`.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(name, fingerprint)
WHERE video.name >= '' AND video.fingerprint IS NOT NULL
WITH video, [(video)-[:HAS_ENTITY]->(entity) | COUNT { (entity)<-[:ABOUT]-() }] AS graphlets
RETURN video.name AS video, video.id AS id, video.frames AS frames, video.fps AS fps,
       video.start_s AS from_s, video.end_s AS to_s, size(graphlets) AS entities,
       reduce(total = 0, count IN graphlets | total + count) AS graphlets,
       left(video.started, 19) + 'Z' AS started, video.source AS source, video.task AS task
ORDER BY video, from_s, id
