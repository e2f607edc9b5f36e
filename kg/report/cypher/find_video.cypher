MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
RETURN video.id AS id, video.name AS name, video.source AS source, video.settings AS settings
ORDER BY id <> $video
