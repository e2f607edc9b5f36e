// A video and its entities take new ids, and keep their nodes with all that a user gave them.
MATCH (video:Affkg {id: $former})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
SET video.id = $video
FOREACH (entity IN [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] |
  SET entity.id = $video + substring(entity.id, size($former)))
