MATCH (video:Affkg:Video)
RETURN DISTINCT video.name AS name
