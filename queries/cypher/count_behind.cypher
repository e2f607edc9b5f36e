MATCH (video:Affkg:Video)
WITH coalesce(video.patterns, []) AS held, count(*) AS videos
WHERE any(stamp IN $stamps WHERE NOT stamp IN held)
RETURN sum(videos) AS videos
