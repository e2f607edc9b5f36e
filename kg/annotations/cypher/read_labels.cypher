// What a user has stated about each of a video's entities.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(entity:Affkg)
RETURN entity {.id, .name, .name_source, .iri, .material, .material_source, .shape, .shape_source} AS entity,
       [(entity)-[link:AFFORDS|DOES_NOT_AFFORD WHERE link.source = 'user']->(affordance) |
        [affordance.name, type(link) = 'AFFORDS']] AS affords
