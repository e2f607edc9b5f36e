// A hand slid it on whatever it stood on, in any direction.
// @says pushes {object}
// @condition a hand slides it 5 cm
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(thing)<-[:HAS_OBJECT]-(evidence WHERE evidence.relation IN ['pushes', 'pulls'])
// @condition that is no part of wiping, stirring, opening or closing
WHERE [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(other)<-[:SUBJECT_OF]-(thing)
       WHERE other.relation IN ['wiping', 'circling', 'opening', 'closing']
         AND other.start_s <= evidence.end_s + 0.5 AND evidence.start_s <= other.end_s + 0.5 | other] = []
RETURN thing.id AS entity, evidence.id AS evidence
