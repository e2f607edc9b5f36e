// A hand rubbed it to and fro on something flat. The target is what it lay on meanwhile, if anything.
// @says wipes[ {target}] with {object}
// @needs wiping
// @condition a hand rubs it to and fro on something flat
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(thing)-[:SUBJECT_OF]->(evidence {relation: 'wiping', calculus: 'motion'})
WITH thing, evidence,
     [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(rest {relation: 'Sup'})-[:HAS_OBJECT]->(thing)
      WHERE rest.start_s + 0.25 < evidence.end_s AND evidence.start_s + 0.25 < rest.end_s
      | [(base)-[:SUBJECT_OF]->(rest) | base.id][0]] AS bases
RETURN thing.id AS entity, evidence.id AS evidence,
       reduce(first = bases[0], base IN bases | CASE WHEN base < first THEN base ELSE first END) AS target
