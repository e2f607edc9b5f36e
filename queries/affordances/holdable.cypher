// A hand had it while it did not just rest on or in one thing. Touching or sliding it is not enough.
// Where the touch was missed, the evidence is that it was carried.
// @condition a hand touches it, or it is carried
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object {kind: 'object'})
WITH object, [(hand)-[:SUBJECT_OF]->(touch {relation: 'C', calculus: 'RCC2'})-[:HAS_OBJECT]->(object)
              WHERE hand.kind = 'hand' | touch] AS touches
UNWIND touches + [(object)-[:SUBJECT_OF]->(lift {relation: 'carried', calculus: 'motion'})
                  WHERE none(one IN touches WHERE one.start_s <= lift.end_s + 1 AND lift.start_s - 1 <= one.end_s)
                  | lift] AS touch
WITH object, touch,
     [(touch)<-[:INCLUDES]-()-[:INCLUDES]->(near) WHERE near.relation IN ['Sup', 'Cont', 'carried', 'circling']
        AND near.start_s <= touch.end_s + 1 AND touch.start_s - 1 <= near.end_s | near] AS nearby
WITH object, touch,
     [rest IN nearby WHERE [(rest)-[:HAS_OBJECT]->(resting) | resting] = [object]] AS rests,
     [move IN nearby WHERE move.relation IN ['carried', 'circling']
        AND [(one)-[:SUBJECT_OF]->(move) | one] = [object]
        AND move.start_frame <= touch.end_frame AND touch.start_frame <= move.end_frame] AS moves
// A tool that stirs is held, though it never leaves the pan.
// @condition it does not rest on or in one thing for the whole touch
WHERE none(rest IN rests WHERE rest.start_frame <= touch.start_frame AND touch.end_frame <= rest.end_frame
           AND NOT (rest.relation = 'Cont' AND any(move IN moves WHERE move.relation = 'circling')))
// A weakly seen support may only have been lost from sight. So that the thing left it is no surer than the
// support is, unless it was also seen being carried.
UNWIND [reduce(least = 1.0, rest IN rests | CASE WHEN rest.confidence < least THEN rest.confidence ELSE least END)]
       + [lift IN moves WHERE lift.relation = 'carried' | lift.confidence] AS freed
RETURN object.id AS entity, touch.id AS evidence, freed AS confidence
