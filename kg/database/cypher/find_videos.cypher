MATCH (video:Affkg:Video)
WHERE video.id = $id OR video.name = $name
RETURN video.id AS id, video.name AS name, video.fingerprint AS fingerprint
ORDER BY id
