MATCH (video:Affkg {id: $video})
UNWIND $rows AS row
MERGE (entity:Affkg {id: row.id})
SET entity:Entity, entity.name = row.name, entity += row.properties
CREATE (video)-[:HAS_ENTITY]->(entity)-[:HAS_TRACK]->(track:Affkg:Track)
SET track = row.track
FOREACH (properties IN row.joints |
  CREATE (entity)-[:HAS_JOINT]->(joint:Affkg:Joint)
  SET joint = properties)
