// Delete the predicted affordances of the entities whose ids start with $prefix.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix
MATCH (object)-[link:AFFORDS {source: 'predicted'}]->(:Affkg)
DELETE link
