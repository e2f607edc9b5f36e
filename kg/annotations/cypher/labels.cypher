// A user's word on an affordance replaces their earlier one, and any prediction.
UNWIND $rows AS row
MATCH (entity:Affkg {id: row.id})
SET entity += row.properties
WITH entity, row
UNWIND row.affords AS stated
MERGE (affordance:Affkg {id: 'affordance:' + stated.name})
ON CREATE SET affordance:Affordance, affordance.name = stated.name
WITH entity, stated, affordance
FOREACH (link IN [(entity)-[link:AFFORDS|DOES_NOT_AFFORD WHERE link.source <> 'observed']->(affordance) | link] |
  DELETE link)
FOREACH (_ IN CASE WHEN stated.does THEN [1] ELSE [] END |
  CREATE (entity)-[:AFFORDS {source: 'user', confidence: 1.0}]->(affordance))
FOREACH (_ IN CASE WHEN stated.does THEN [] ELSE [1] END |
  CREATE (entity)-[:DOES_NOT_AFFORD {source: 'user'}]->(affordance))
