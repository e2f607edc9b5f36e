// Take out what named clusters gave, and any affordance that nothing has then.
MATCH (affordance:Affkg)
WHERE affordance.id STARTS WITH 'affordance:' AND affordance.learned
FOREACH (link IN [(affordance)<-[link:AFFORDS WHERE link.learned]-(:Affkg) | link] | DELETE link)
REMOVE affordance.learned
WITH affordance
WHERE NOT (affordance)--()
DELETE affordance
