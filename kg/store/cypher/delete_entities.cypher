// A video's key frames, camera path and entities. The entities in $keep lose only what the activity gave them.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
FOREACH (node IN [(video)-[:HAS_PICTURE|HAS_PATH]->(owned:Affkg) | owned] | DETACH DELETE node)
WITH video
MATCH (video)-[has:HAS_ENTITY]->(entity:Affkg)
WITH entity, has,
     [(entity)-[:HAS_TRACK|HAS_JOINT|HAS_PICTURE|HAS_PATH|HAS_GRIP]->(series:Affkg) | series] AS series,
     [(entity)-[link:BELONGS_TO|PART_OF|AFFORDS]->(:Affkg)
      WHERE coalesce(link.source, 'observed') = 'observed' | link] AS links
FOREACH (link IN links + [has] | DELETE link)
FOREACH (node IN series + CASE WHEN entity.id IN $keep THEN [] ELSE [entity] END | DETACH DELETE node)
