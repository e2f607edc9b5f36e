// A node's id is correction:VIDEO:ID.
MATCH (correction:Affkg)
USING INDEX SEEK correction:Affkg(id)
WHERE correction.id STARTS WITH $prefix
WITH correction, [(video)-[:HAS_CORRECTION]->(correction) | video][0] AS video
RETURN split(correction.id, ':')[-1] AS id, video.id AS video, video.name AS video_name, correction.kind AS kind,
       correction.summary AS summary, correction.made AS made, correction.state AS state, correction.note AS note
ORDER BY video_name, video, correction.index
