// Take away what was inferred of a video's entities. Returns the entities that were linked to them.
MATCH (object:Affkg)
USING INDEX SEEK object:Affkg(id)
WHERE object.id STARTS WITH $prefix
WITH [(object)<-[:SAME_AS]-(follower:Affkg) | follower] AS followers,
     [(object)-[link:SAME_AS]-(:Affkg) | link]
       + [(object)-[link:AFFORDS {source: 'predicted'}]->(:Affkg) | link] AS links
FOREACH (link IN links | DELETE link)
WITH followers
UNWIND followers AS follower
WITH DISTINCT follower WHERE follower.appearance IS NOT NULL
RETURN follower.id AS id, follower.appearance AS appearance ORDER BY id
