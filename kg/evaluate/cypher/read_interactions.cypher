// A video's graphlets, each with the frames of its pair's own episodes.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:ABOUT]-(graphlet:Affkg)-[:INCLUDES]->(episode)
WITH object, graphlet, episode, [(graphlet)-[:PARTNER]->(partner) | partner][0] AS partner
WHERE NOT episode.relation IN ['NI', 'DC', 'DR']
  AND all(one IN [object, partner]
          WHERE one IN [(subject)-[:SUBJECT_OF]->(episode) | subject] + [(episode)-[:HAS_OBJECT]->(target) | target])
WITH object, graphlet, partner, min(episode.start_frame) AS start_frame, max(episode.end_frame) AS end_frame
RETURN {video: $video, object: object.id, partner: partner.id, start_frame: start_frame, end_frame: end_frame} AS interaction,
       graphlet.cluster AS cluster, graphlet.novel AS novel, [(graphlet)-[:HAS_SHAPE]->(shape) | shape.id][0] AS shape
ORDER BY graphlet.id
