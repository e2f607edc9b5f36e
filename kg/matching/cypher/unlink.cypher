// Delete the SAME_AS links of the entities whose ids start with $prefix. Returns the entities that pointed at them.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix
WITH [(object)<-[:SAME_AS]-(follower:Affkg) | follower] AS followers,
     [(object)-[link:SAME_AS]-(:Affkg) | link] AS links
FOREACH (link IN links | DELETE link)
WITH followers
UNWIND followers AS follower
WITH DISTINCT follower WHERE follower.appearance IS NOT NULL
RETURN follower.id AS id, follower.appearance AS appearance ORDER BY id
