// A hand had it while it did not just rest on or in one thing. Touching or sliding it is not enough.
// @condition a hand touches it
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->({kind: 'hand'})-[:SUBJECT_OF]->(touch {relation: 'C', calculus: 'RCC2'})
      -[:HAS_OBJECT]->(object {kind: 'object'})
WITH object, touch,
     [(touch)<-[:INCLUDES]-()-[:INCLUDES]->(near) WHERE near.relation IN ['Sup', 'Cont', 'carried']
        AND near.start_s <= touch.end_s + 1 AND touch.start_s - 1 <= near.end_s | near] AS nearby
WITH object, touch,
     [rest IN nearby WHERE [(rest)-[:HAS_OBJECT]->(resting) | resting] = [object]] AS rests,
     [lift IN nearby WHERE lift.relation = 'carried' AND [(one)-[:SUBJECT_OF]->(lift) | one] = [object]
        AND lift.start_frame <= touch.end_frame AND touch.start_frame <= lift.end_frame] AS lifts
// @condition it does not rest on or in one thing for the whole touch
WHERE none(rest IN rests WHERE rest.start_frame <= touch.start_frame AND touch.end_frame <= rest.end_frame)
// A weakly seen support may only have been lost from sight. So that the thing left it is no surer than the
// support is, unless it was also seen being carried.
UNWIND [reduce(least = 1.0, rest IN rests | CASE WHEN rest.confidence < least THEN rest.confidence ELSE least END)]
       + [lift IN lifts | lift.confidence] AS freed
RETURN object.id AS entity, touch.id AS evidence, freed AS confidence
