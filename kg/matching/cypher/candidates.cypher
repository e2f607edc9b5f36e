// Each unlinked object's size and colours, and its lookalikes' with the root of their SAME_AS tree.
MATCH (video:Video)
WITH count(video) AS videos
UNWIND $rows AS row
MATCH (object:Affkg {id: row.id})
USING INDEX SEEK object:Affkg(id)
WHERE object.kind = 'object' AND NOT (object)-[:SAME_AS]->(:Affkg)
RETURN videos, object {.id, .size, .palette, .colour} AS object, COLLECT {
  UNWIND row.others AS alike
  MATCH (other:Affkg {id: alike[0]})
  USING INDEX SEEK other:Affkg(id)
  RETURN other {.id, .size, .palette, .colour, cosine: alike[1],
                root: [(other)-[:SAME_AS*0..]->(root) WHERE NOT (root)-[:SAME_AS]->(:Affkg) | root.id][0]}
} AS others
