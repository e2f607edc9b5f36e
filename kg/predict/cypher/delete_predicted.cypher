MATCH (use:Affkg)
WHERE use.id STARTS WITH 'affordance:'
MATCH (use)<-[link:AFFORDS {source: 'predicted'}]-(:Affkg)
DELETE link
WITH DISTINCT use
WHERE NOT (use)--()
DELETE use
