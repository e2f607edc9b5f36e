// Browser shows a `label` property as the caption.
UNWIND $rows AS row
MATCH (subject:Affkg {id: row.subject})
OPTIONAL MATCH (object:Affkg {id: row.object})
CREATE (subject)-[:SUBJECT_OF]->(spatial:Affkg:SpatialRelation)
SET spatial = row.properties, spatial.label = row.properties.relation
FOREACH (_ IN CASE WHEN object IS NULL THEN [] ELSE [1] END | CREATE (spatial)-[:HAS_OBJECT]->(object))
