// An affordance goes with its last link.
MATCH (entity:Affkg {id: $id})
SET entity += $properties
WITH entity
MATCH (entity)-[link:AFFORDS|DOES_NOT_AFFORD WHERE link.source = 'user']->(affordance:Affkg)
WHERE affordance.name IN $affordances
DELETE link
WITH DISTINCT affordance
WHERE NOT (affordance)--()
DELETE affordance
