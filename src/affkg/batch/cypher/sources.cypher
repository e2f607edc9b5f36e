// Notes of which files gave which analysis of a video.
UNWIND $rows AS row
MERGE (source:Affkg {id: row.id})
SET source:Store, source += row
