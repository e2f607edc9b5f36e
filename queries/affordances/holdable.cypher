// A hand had it while it did not just rest on or in one thing. Touching or sliding it is not enough.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->({kind: 'hand'})-[:SUBJECT_OF]->(touch {relation: 'C', calculus: 'RCC2'})
      -[:HAS_OBJECT]->(object {kind: 'object'})
WITH object, touch,
     [(touch)<-[:INCLUDES]-()-[:INCLUDES]->(rest)
      WHERE rest.relation IN ['Sup', 'Cont']
        AND rest.start_frame <= touch.start_frame AND touch.end_frame <= rest.end_frame | rest] AS rests
WHERE none(rest IN rests WHERE [(rest)-[:HAS_OBJECT]->(resting) | resting] = [object])
RETURN object.id AS entity, touch.id AS evidence
