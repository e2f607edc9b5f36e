UNWIND $ids AS id
MATCH (entity:Affkg {id: id})
USING INDEX SEEK entity:Affkg(id)
RETURN id, [(entity)-[:HAS_TRACK]->(track) | track {.frames, .boxes}][0] AS track
