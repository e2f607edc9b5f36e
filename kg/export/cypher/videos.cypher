// The videos with any of these names or ids, or with a null $videos all.
MATCH (video:Affkg:Video)
WHERE $videos IS NULL OR video.id IN $videos OR video.name IN $videos
RETURN video.id AS id, video.name AS name, video.frames AS frames,
       video.started AS started, video.source AS source, video.task AS task
ORDER BY id
