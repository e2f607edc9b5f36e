// For each of these appearances, the objects of other videos that look most like it.
UNWIND $objects AS own
WITH own.id AS id, own.appearance AS look, split(own.id, '/')[0] + '/' AS home
RETURN id, COLLECT {
  CALL db.index.vector.queryNodes('affkg_appearances', $count, look) YIELD node AS other, score
  // The index's score is of rounded vectors, so it only spares reading those that are plainly too far.
  WHERE 2 * score - 1 >= $least - 0.1 AND other.kind = 'object'
    AND NOT other.id STARTS WITH home AND NOT other.id STARTS WITH $leaving
  WITH other, 2 * vector.similarity.cosine(look, other.appearance) - 1 AS cosine
  WHERE cosine >= $least
  RETURN [other.id, cosine]
} AS others
