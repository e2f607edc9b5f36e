MATCH (affordance:Affkg)
WHERE affordance.id STARTS WITH 'affordance:' AND COUNT { (affordance)--() } = 0
DELETE affordance
