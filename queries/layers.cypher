// A video's entities, spatial relations and temporal relations, as paths for Browser to draw
// @param video: video - a video's name or id
// @param limit: count = 12 - how many episodes to draw, from the start
// @empty `affkg query videos` lists the videos.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
UNWIND [(video)-[:HAS_ENTITY]->(:Affkg)-[:SUBJECT_OF]->(episode:Affkg) | episode] AS episode
WITH episode WHERE NOT episode.relation IN ['NI', 'DC', 'DR']
WITH episode ORDER BY episode.start_frame, episode.id LIMIT toInteger($limit)
WITH collect(episode) AS episodes
UNWIND episodes AS episode
UNWIND [path = (:Affkg)-[:SUBJECT_OF]->(episode) | path] + [path = (episode)-[:HAS_OBJECT]->(:Affkg) | path] +
       [path = (episode)-[:SUBJECT_OF]->()-[:HAS_OBJECT]->(other) WHERE other IN episodes | path] AS path
RETURN path
