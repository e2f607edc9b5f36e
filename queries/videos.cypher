// The stored videos
// @empty Nothing is stored yet. Run `affkg ingest`.
MATCH (video:Affkg:Video)
RETURN video.name AS video, video.id AS id, video.frames AS frames, video.fps AS fps,
       video.start_s AS from_s, video.end_s AS to_s,
       COUNT { (video)-[:HAS_ENTITY]->(:Affkg) } AS entities,
       COUNT { (video)-[:HAS_ENTITY]->(:Affkg)<-[:ABOUT]-(:Affkg) } AS graphlets
ORDER BY video, from_s, id
