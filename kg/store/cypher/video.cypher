MERGE (video:Affkg {id: $video})
SET video:Video, video += $properties
