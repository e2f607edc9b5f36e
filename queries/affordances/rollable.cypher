// It rolled on by itself. The evidence is its support meanwhile, if that was seen.
// @needs rolling
// @condition it rolls on by itself
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)-[:SUBJECT_OF]->(roll {relation: 'rolling', calculus: 'motion'})
WITH object, roll,
     [(roll)<-[:INCLUDES]-()-[:INCLUDES]->(rest {relation: 'Sup'})-[:HAS_OBJECT]->(object)
      WHERE rest.start_frame <= roll.end_frame AND roll.start_frame <= rest.end_frame | rest] AS rests
UNWIND [roll] + rests AS evidence
RETURN object.id AS entity, evidence.id AS evidence, roll.confidence AS confidence
