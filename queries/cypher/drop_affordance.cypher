MATCH (affordance:Affkg {id: 'affordance:' + $name})
WHERE NOT (affordance)--()
DELETE affordance
