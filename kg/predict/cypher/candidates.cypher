// For each of these objects, those in other videos that look most like it, with the first of their kin.
MATCH (video:Video)
WITH count(video) AS videos
UNWIND $ids AS id
MATCH (own:Affkg {id: id})
WHERE own.kind = 'object' AND own.appearance IS NOT NULL AND NOT (own)-[:SAME_AS]->(:Affkg)
CALL db.index.vector.queryNodes('affkg_appearances', $count, own.appearance) YIELD node AS other
WITH videos, own, other
WHERE other.kind = 'object' AND NOT other.id STARTS WITH split(own.id, '/')[0] + '/'
  AND NOT other.id STARTS WITH $leaving
WITH videos, own, other, 2 * vector.similarity.cosine(own.appearance, other.appearance) - 1 AS cosine
WHERE cosine >= $least
RETURN videos, own {.id, .size, .palette, .colour} AS own, other {.id, .size, .palette, .colour} AS other,
       cosine, [(other)-[:SAME_AS*0..]->(first) WHERE NOT (first)-[:SAME_AS]->(:Affkg) | first.id][0] AS first
