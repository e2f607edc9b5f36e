MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
UNWIND video.doubts AS doubt
RETURN doubt
