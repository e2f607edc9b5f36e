// What gives the frames of these videos their times.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
RETURN id, video.name AS name, video.frames AS frames, video.fps AS fps, video.times AS times
