MATCH (video:Affkg:Video)
RETURN video.id AS video, coalesce(video.patterns, []) AS stamps
