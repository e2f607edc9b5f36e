MATCH (video:Affkg {id: $video})
DETACH DELETE video
