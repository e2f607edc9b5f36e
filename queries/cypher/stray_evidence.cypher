// The first of a pattern's rows that names something other than an entity and an episode of its video.
UNWIND $rows AS row
OPTIONAL MATCH (entity:Affkg {id: row.entity})
USING INDEX SEEK entity:Affkg(id)
OPTIONAL MATCH (evidence:Affkg {id: row.evidence})
USING INDEX SEEK evidence:Affkg(id)
WITH row, coalesce(row.video IN [(video)-[:HAS_ENTITY]->(entity) | video.id], false) AS is_entity,
     coalesce(row.video IN [(video)-[:HAS_ENTITY]->()-[:SUBJECT_OF]->(evidence) | video.id], false) AS is_episode
WHERE NOT (is_entity AND is_episode)
WITH row, CASE WHEN is_entity THEN ['evidence', 'a spatial relation'] ELSE ['entity', 'an entity'] END AS fault
RETURN row.video AS video, fault[0] AS column, row[fault[0]] AS id, fault[1] AS wanted
LIMIT 1
