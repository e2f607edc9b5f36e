// The stored pictures of a video (its key frames) or of entities.
UNWIND $owners AS id
MATCH (owner:Affkg {id: id})
USING INDEX SEEK owner:Affkg(id)
UNWIND [(owner)-[:HAS_PICTURE]->(picture) | picture] AS picture
WITH owner, picture WHERE owner:Entity OR $first <= picture.frame <= $last
RETURN CASE WHEN owner:Entity THEN owner.name END AS name, picture.frame AS frame,
       picture.media_type AS media_type, picture.data AS data
ORDER BY name, frame
LIMIT $most
