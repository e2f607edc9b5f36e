// The names that a misspelt one may stand for: in one video, or in all.
MATCH (video:Affkg:Video)
WHERE video.id = $video OR video.name = $video
MATCH (video)-[:HAS_ENTITY]->(node:Affkg)
RETURN node.name AS name, node.id AS id
