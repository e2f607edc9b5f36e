// The video of each entity, step, episode, grip or graphlet with one of these ids.
UNWIND $ids AS id
MATCH (node:Affkg {id: id})
USING INDEX SEEK node:Affkg(id)
WITH id, [(node)<-[:HAS_ENTITY|HAS_STEP]-(video:Affkg) | video.id]
         + [(node)<-[:SUBJECT_OF|HAS_GRIP]-()<-[:HAS_ENTITY]-(video:Affkg) | video.id]
         + [(node)-[:ABOUT]->()<-[:HAS_ENTITY]-(video:Affkg) | video.id] AS videos
WHERE size(videos) > 0
RETURN id, videos[0] AS video
