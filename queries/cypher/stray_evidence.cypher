// The first of a pattern's rows that names something other than entities and an episode of its video.
UNWIND $rows AS row
UNWIND [column IN ['entity', 'evidence', 'target'] WHERE row[column] IS NOT NULL] AS column
UNWIND [] + row[column] AS id
OPTIONAL MATCH (node:Affkg {id: id})
USING INDEX SEEK node:Affkg(id)
WITH row, column, id, CASE column
  WHEN 'evidence' THEN [(video)-[:HAS_ENTITY]->()-[:SUBJECT_OF]->(node) WHERE NOT node.relation IN $barred | video.id]
  ELSE [(video)-[:HAS_ENTITY]->(node) | video.id] END AS videos
WHERE NOT coalesce(row.video IN videos, false)
RETURN row.video AS video, column, id,
       CASE column WHEN 'evidence' THEN 'a spatial relation' ELSE 'an entity' END AS wanted
LIMIT 1
