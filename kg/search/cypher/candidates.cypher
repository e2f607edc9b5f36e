// The entities of the video $video, or else those that look like $vector or that the full-text $queries lead to.
CALL () {
  MATCH (video:Affkg {id: $video})
  USING INDEX SEEK video:Affkg(id)
  UNWIND [(video)-[:HAS_ENTITY]->(entity) | entity] AS entity
  RETURN entity
  UNION
  UNWIND CASE WHEN $video IS NULL AND $vector IS NOT NULL THEN [$vector] ELSE [] END AS vector
  CALL db.index.vector.queryNodes('affkg_image_embeddings', $by_looks, vector) YIELD node AS entity
  RETURN entity
  UNION
  UNWIND $queries AS words
  CALL db.index.fulltext.queryNodes('affkg_words', words, {limit: $by_words}) YIELD node
  UNWIND [(node)-[:HAS_ENTITY|ACTS_ON|TARGET]->(entity) WHERE entity.kind = 'object' | entity] + node AS entity
  RETURN entity
}
WITH entity WHERE entity.kind IS NOT NULL AND 'Entity' IN labels(entity) AND 'Affkg' IN labels(entity)
RETURN entity.id AS id, entity.name AS name, entity.kind AS kind, entity.category AS category,
       2 * vector.similarity.cosine($vector, entity.image_embedding) - 1 AS cosine,
       [(entity)<-[:ACTS_ON|TARGET]-(step) WHERE step.verb IS NOT NULL | step.verb] AS verbs,
       [(home:Affkg)-[:HAS_ENTITY]->(entity) | home.name + ' ' + coalesce(home.task, '')][0] AS video
