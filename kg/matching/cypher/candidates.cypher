// What tells each unlinked object from its lookalikes, and the first of their kin.
MATCH (video:Video)
WITH count(video) AS videos
UNWIND $rows AS row
MATCH (object:Affkg {id: row.id})
USING INDEX SEEK object:Affkg(id)
WHERE object.kind = 'object' AND NOT (object)-[:SAME_AS]->(:Affkg)
RETURN videos, object {.id, .size, .palette, .colour} AS own, COLLECT {
  UNWIND row.others AS alike
  MATCH (other:Affkg {id: alike[0]})
  USING INDEX SEEK other:Affkg(id)
  RETURN other {.id, .size, .palette, .colour, cosine: alike[1],
                first: [(other)-[:SAME_AS*0..]->(first) WHERE NOT (first)-[:SAME_AS]->(:Affkg) | first.id][0]}
} AS others
