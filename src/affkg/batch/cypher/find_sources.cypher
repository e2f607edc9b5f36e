// Of the inputs in $rows, those whose files are as they were, and whose analysis is the stored one.
UNWIND $rows AS row
MATCH (source:Affkg {id: row.id})
USING INDEX SEEK source:Affkg(id)
WHERE source.files = row.files
MATCH (video:Affkg {id: source.video})
USING INDEX SEEK video:Affkg(id)
WHERE video.fingerprint = source.analysis
RETURN row.id AS id, video.id AS video, video.name AS name
