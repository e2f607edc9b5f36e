// A video's first episodes (12 unless you set a limit), with their entities and temporal relations, as paths for Browser to draw
// @param video: video - a video's name or id
// @param limit: count = 12 - how many episodes to draw, from the start
// @empty `affkg query videos` lists the videos.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
UNWIND [(video)-[:HAS_ENTITY]->(:Affkg)-[:SUBJECT_OF]->(episode:Affkg) | episode] AS episode
WITH episode WHERE NOT episode.relation IN ['NI', 'DC', 'DR']
WITH episode ORDER BY episode.start_frame, episode.id
WITH collect(episode)[..toInteger($limit)] AS episodes, count(*) AS total
UNWIND episodes AS episode
UNWIND [path = (:Affkg)-[:SUBJECT_OF]->(episode) | path] + [path = (episode)-[:HAS_OBJECT]->(:Affkg) | path] +
       [path = (episode)-[:SUBJECT_OF]->()-[:HAS_OBJECT]->(other) WHERE other IN episodes | path] AS path
RETURN path, size(episodes) + ' of ' + total + ' episodes' AS shown
