// A video's entities and graphlets, with their names.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(entity:Affkg)
RETURN entity.id AS id, entity.name AS name, entity.kind AS kind,
       [(entity)<-[:ABOUT]-(graphlet:Affkg) | graphlet {
         .id, .name, .start_frame, .end_frame, partner: [(graphlet)-[:PARTNER]->(partner) | partner.id][0]
       }] AS graphlets
ORDER BY id
