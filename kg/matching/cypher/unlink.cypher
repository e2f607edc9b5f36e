// Delete the SAME_AS links of the entities whose ids start with $prefix. Returns the entities that pointed at
// them, and the ends of the links that have a name of the user's.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix
UNWIND [(object)-[link:SAME_AS]-(:Affkg) | link] AS link
WITH DISTINCT link
WITH link, startNode(link) AS later, endNode(link) AS earlier ORDER BY later.id
WITH link, CASE WHEN earlier.id STARTS WITH $prefix AND later.appearance IS NOT NULL THEN later {.id, .appearance} END AS follower,
     [end IN [later, earlier] WHERE NOT end.id ENDS WITH '/' + end.name | end.id] AS named
DELETE link
RETURN collect(follower) AS followers, reduce(every = [], some IN collect(named) | every + some) AS named
