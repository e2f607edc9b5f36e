MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
RETURN video.settings AS settings
