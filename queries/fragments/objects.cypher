// Each `object` that $object means, in the video $video unless that is null: those of that id or name, or else
// of that category. With no video, one sighting stands for the others: follow SAME_AS to reach them.
CALL () {
  WITH toLower(trim($object)) AS category, COLLECT {
    MATCH (found:Affkg)
    USING INDEX SEEK found:Affkg(id) USING INDEX SEEK found:Affkg(name)
    WHERE (found.id = coalesce($video, $object) OR found.name = coalesce($video, $object))
      AND (found:Video XOR $video IS NULL) AND found.name_source IS NULL
    UNWIND [(found)-[:HAS_ENTITY]->(entity:Affkg) | entity] + found AS entity
    WITH entity WHERE 'Entity' IN labels(entity)
    RETURN entity
  } AS entities
  WITH category, entities,
       [entity IN entities WHERE $object IN [entity.id, entity.name]
                              OR entity.name_source IS NOT NULL AND entity.id ENDS WITH '/' + $object] AS named
  UNWIND CASE WHEN named <> [] THEN named ELSE [entity IN entities WHERE entity.category = category] + COLLECT {
    MATCH (entity:Affkg)
    USING INDEX SEEK entity:Affkg(category)
    WHERE entity.category = CASE WHEN $video IS NULL THEN category END
      AND NOT category IN [(entity)-[:SAME_AS]->(earlier) | earlier.category]
    RETURN entity
  } END AS object
  RETURN object
}
