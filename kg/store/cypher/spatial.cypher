UNWIND $rows AS row
MATCH (subject:Affkg {id: row.subject})
OPTIONAL MATCH (object:Affkg {id: row.object})
CREATE (subject)-[:SUBJECT_OF]->(spatial:Affkg:SpatialRelation)
SET spatial = row.properties
FOREACH (_ IN CASE WHEN object IS NULL THEN [] ELSE [1] END | CREATE (spatial)-[:HAS_OBJECT]->(object))
