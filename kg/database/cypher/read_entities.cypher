// Every video's entities, with the affordances that were observed of them.
MATCH (video:Affkg:Video)
RETURN video.id AS id, video.name AS name,
       [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity {
         .id, .name, affordances: [(entity)-[:AFFORDS {source: 'observed'}]->(affordance) | affordance.name]
       }] AS entities
ORDER BY id
