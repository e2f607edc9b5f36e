MATCH (affordance:Affkg)
WHERE affordance.id STARTS WITH 'affordance:'
RETURN affordance.name AS name
