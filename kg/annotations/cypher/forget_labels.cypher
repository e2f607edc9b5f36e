// An affordance goes with its last link.
MATCH (entity:Affkg {id: $id})
USING INDEX SEEK entity:Affkg(id)
WITH entity LIMIT 1
SET entity += $properties
WITH entity
MATCH (entity)-[link:AFFORDS|DOES_NOT_AFFORD WHERE link.source = 'user']->(affordance)
WHERE 'Affkg' IN labels(affordance) AND affordance.name IN $affordances
DELETE link
WITH DISTINCT affordance
WHERE NOT (affordance)--()
DELETE affordance
