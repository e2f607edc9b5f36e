// The stored videos
// @empty Nothing is stored yet. Run `affkg ingest`.
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(name, fingerprint)
WHERE video.name >= '' AND video.fingerprint IS NOT NULL
WITH video, [(video)-[:HAS_ENTITY]->(entity) | COUNT { (entity)<-[:ABOUT]-() }] AS graphlets
RETURN video.name AS video, video.id AS id, video.frames AS frames, video.fps AS fps,
       video.start_s AS from_s, video.end_s AS to_s, size(graphlets) AS entities,
       reduce(total = 0, own IN graphlets | total + own) AS graphlets
ORDER BY video, from_s, id
