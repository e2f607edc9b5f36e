MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
RETURN video.name AS name, video.frames AS frames, video.fps AS fps, video.times AS times
