// What the report shows of some videos: a row for each, and for each of its entities.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [video] + [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS owner
RETURN id, owner {.*, appearance: null, palette: null} AS properties,
       [(owner)-[:HAS_PICTURE]->(picture:Affkg) WHERE $key_frames OR owner <> video |
        picture {.frame, .media_type, .data}] AS pictures,
       [(owner)-[:HAS_TRACK]->(track:Affkg) | track {.frames, .boxes}][0] AS track,
       [(owner)-[:SUBJECT_OF]->(own:Affkg) WHERE NOT [own.calculus, own.relation] IN $gaps |
        [own.start_frame, own.end_frame, own.calculus, own.relation, own.id,
         [(own)-[:HAS_OBJECT]->(object) | object.id][0], coalesce(own.confidence, 1.0)]] AS episodes,
       [(owner)<-[:ABOUT]-(own:Affkg) |
        [own.start_frame, own.end_frame, [(own)-[:PARTNER]->(partner) | partner.id][0],
         [(own)-[:HAS_SHAPE]->(shape) | shape.id][0], own.cluster]] AS graphlets,
       [(owner)-[link:AFFORDS|DOES_NOT_AFFORD]->(use:Affkg) |
        link {.confidence, .evidence, name: use.name,
              source: CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END}] AS affordances,
       [(owner)-[:SAME_AS]->(other:Affkg) | other.id] AS same,
       [(owner)-[:PART_OF]->(whole:Affkg) | whole.id][0] AS part_of
