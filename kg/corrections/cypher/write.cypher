MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
CREATE (video)-[:HAS_CORRECTION_LOG]->(:Affkg:CorrectionLog {id: 'corrections:' + $video, json: $json})
FOREACH (properties IN $rows |
  CREATE (video)-[:HAS_CORRECTION]->(correction:Affkg:Correction)
  SET correction = properties)
