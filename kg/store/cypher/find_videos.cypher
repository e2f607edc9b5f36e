MATCH (video:Affkg:Video)
WHERE video.id = $video OR video.name = $video
RETURN video.id AS id, video.name AS name, video.fingerprint AS fingerprint
ORDER BY id
