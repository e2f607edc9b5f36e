MATCH (log:Affkg {id: 'corrections:' + $video})
USING INDEX SEEK log:Affkg(id)
RETURN log.json AS json
