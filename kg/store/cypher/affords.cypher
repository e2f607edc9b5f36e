// Store what an affordance's pattern found, on the entities and on the graphlets that show it.
MERGE (affordance:Affkg {id: 'affordance:' + $name})
ON CREATE SET affordance:Affordance, affordance.name = $name
WITH affordance
UNWIND $rows AS row
MATCH (entity:Affkg {id: row.entity})
MATCH (evidence:Affkg {id: row.evidence})
CALL {
  WITH entity, evidence
  MATCH (evidence)<-[:INCLUDES]-(graphlet)
  WHERE [(graphlet)-[:ABOUT]->(about) | about] = [entity]
    AND [(graphlet)-[:PARTNER]->(partner) | partner][0] IN
        [(subject)-[:SUBJECT_OF]->(evidence) WHERE subject:Entity | subject] + [(evidence)-[:HAS_OBJECT]->(object) | object]
    AND NOT $name IN graphlet.affordances
  SET graphlet.affordances = graphlet.affordances + $name
}
WITH affordance, entity, evidence
ORDER BY evidence.start_frame, evidence.id
WITH affordance, entity, collect(DISTINCT evidence) AS seen
CREATE (entity)-[:AFFORDS {
  source: 'observed', confidence: 1.0, evidence: [episode IN seen | episode.id],
  start_s: seen[0].start_s, end_s: seen[0].end_s
}]->(affordance)
