// Store what affordances' patterns found, on the entities and on the graphlets that show it.
// A row without a `name` is of the affordance $name. A row is as sure as the less sure of its evidence and its
// own `confidence`, if it has one, and counts from $doubtful up. An affordance is as sure as its surest row.
UNWIND $rows AS row
MATCH (evidence:Affkg {id: row.evidence})
WITH coalesce(row.name, $name) AS name, row.entity AS id, evidence,
     coalesce(evidence.confidence, 1.0) AS of_evidence, coalesce(row.confidence, 1.0) AS others
WITH name, id, evidence, CASE WHEN others < of_evidence THEN others ELSE of_evidence END AS confidence
WHERE confidence >= $doubtful
WITH name, id, evidence, confidence
ORDER BY evidence.start_frame, evidence.id
WITH name, id, collect(DISTINCT evidence) AS seen, max(confidence) AS confidence
MATCH (entity:Affkg {id: id})
MERGE (affordance:Affkg {id: 'affordance:' + name})
ON CREATE SET affordance:Affordance, affordance.name = name
CREATE (entity)-[:AFFORDS {
  source: 'observed', confidence: confidence, evidence: [episode IN seen | episode.id],
  start_s: seen[0].start_s, end_s: seen[0].end_s
}]->(affordance)
WITH name, entity, seen
UNWIND seen AS evidence
WITH evidence, collect([name, entity]) AS claims
WITH claims, [(evidence)<-[:INCLUDES]-(graphlet) | graphlet] AS graphlets,
     [(subject)-[:SUBJECT_OF]->(evidence) WHERE subject:Entity | subject] + [(evidence)-[:HAS_OBJECT]->(object) | object] AS ends
UNWIND graphlets AS graphlet
WITH graphlet, collect([claims, ends]) AS episodes
WITH graphlet, episodes, [(graphlet)-[:ABOUT]->(about) | about][0] AS about,
     [(graphlet)-[:PARTNER]->(partner) | partner][0] AS partner
UNWIND [episode IN episodes WHERE partner IN episode[1] | episode[0]] AS claims
UNWIND [claim IN claims WHERE claim[1] = about | claim[0]] AS name
WITH graphlet, name ORDER BY name
WITH graphlet, collect(DISTINCT name) AS names
SET graphlet.affordances = graphlet.affordances + [name IN names WHERE NOT name IN graphlet.affordances]
