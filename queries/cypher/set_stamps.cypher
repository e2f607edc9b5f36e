MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
SET video.patterns = $stamps
