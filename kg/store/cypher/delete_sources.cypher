MATCH (source:Affkg)
WHERE source.id STARTS WITH 'source:' AND source.video = $video
DELETE source
