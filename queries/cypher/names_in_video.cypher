// The entities and graphlets of the videos with this name or id.
MATCH (video:Affkg)
WHERE video.id = $video OR video.name = $video
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT*0..1]-(node:Affkg)
RETURN node.name AS name, node.id AS id, node.category AS category,
       CASE WHEN node.name_source IS NOT NULL THEN split(node.id, '/')[1] END AS own_name
