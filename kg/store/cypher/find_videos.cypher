MATCH (video:Affkg:Video)
WHERE video.id = $id OR video.name = $name
RETURN video.id AS id, video.name AS name, video.fingerprint AS fingerprint, video.source AS source,
       video.sample_digest AS sample_digest
ORDER BY id
