// For each of these appearances, the objects of other videos that look most like it.
UNWIND $objects AS object
WITH object.id AS id, object.appearance AS appearance, split(object.id, '/')[0] + '/' AS video_prefix
RETURN id, COLLECT {
  CALL db.index.vector.queryNodes('affkg_appearances', $count, appearance) YIELD node AS other, score
  // The index's score is of rounded vectors, so it only spares reading those that are plainly too far.
  WHERE 2 * score - 1 >= $min_cosine - 0.1 AND other.kind = 'object'
    AND NOT other.id STARTS WITH video_prefix AND NOT other.id STARTS WITH $excluded
  WITH other, 2 * vector.similarity.cosine(appearance, other.appearance) - 1 AS cosine
  WHERE cosine >= $min_cosine
  RETURN [other.id, cosine]
} AS others
