MATCH (use:Affkg)
USING INDEX SEEK use:Affkg(id)
WHERE use.id STARTS WITH 'affordance:'
MATCH (use)<-[link:AFFORDS {source: 'predicted'}]-(:Affkg)
DELETE link
WITH DISTINCT use
WHERE NOT (use)--()
DELETE use
