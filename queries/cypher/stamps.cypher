UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
RETURN video.id AS video, coalesce(video.patterns, []) AS stamps
