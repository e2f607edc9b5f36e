// What the report shows of some videos: a row for each, and for each of its entities.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [video] + [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS owner
RETURN id, owner {.*, appearance: null, image_embedding: null, palette: null} AS properties,
       [(owner)-[:HAS_PICTURE]->(picture:Affkg) WHERE $key_frames OR owner <> video |
        picture {.frame, .media_type, .data}] AS pictures,
       [(owner)-[:HAS_TRACK]->(track:Affkg) | track {.frames, .boxes}][0] AS track,
       [(owner)-[:SUBJECT_OF]->(episode:Affkg) WHERE NOT [episode.calculus, episode.relation] IN $gaps |
        [episode.start_frame, episode.end_frame, episode.calculus, episode.relation, episode.id,
         [(episode)-[:HAS_OBJECT]->(object) | object.id][0], coalesce(episode.confidence, 1.0)]] AS episodes,
       [(owner)<-[:ABOUT]-(graphlet:Affkg) |
        [graphlet.start_frame, graphlet.end_frame, [(graphlet)-[:PARTNER]->(partner) | partner.id][0],
         [(graphlet)-[:HAS_SHAPE]->(shape) | shape.id][0], graphlet.cluster]] AS graphlets,
       [(owner)-[link:AFFORDS|DOES_NOT_AFFORD]->(affordance:Affkg) |
        link {.confidence, .evidence, name: affordance.name,
              source: CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END}] AS affordances,
       [(owner)-[:SAME_AS]->(other:Affkg) | other.id] AS same_as,
       [(owner)-[:PART_OF]->(whole:Affkg) | whole.id][0] AS part_of,
       [(owner)-[:HAS_STEP]->(step:Affkg) |
        [step.index, step.start_frame, step.end_frame, step.verb, step.confidence,
         [(step)-[:ACTS_ON]->(thing) | thing.id][0], [(step)-[:TARGET]->(target) | target.id][0],
         [(step)-[:BY]->(hand) | hand.id][0]]] AS steps
