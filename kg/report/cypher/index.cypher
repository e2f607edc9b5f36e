// What the served page lists and searches: a row for each video, with no episodes, tracks or pictures.
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(name, fingerprint)
WHERE video.name >= '' AND video.fingerprint IS NOT NULL
RETURN video.id AS id, video.name AS name, video.started AS started, video.task AS task, video.source AS source,
       video.start_s AS start_s,
       [(video)-[:HAS_STEP]->(step) | step.verb] AS verbs,
       COUNT { (video)-[:HAS_ENTITY]->()-[:SUBJECT_OF]->(episode) WHERE episode.confidence < $doubtful } AS doubtful,
       [(video)-[:HAS_ENTITY]->(entity) |
        [entity.id, entity.name, entity.kind, entity.category,
         [word IN [entity.convexity, entity.colour, entity.material, entity.shape, entity.iri] WHERE word IS NOT NULL],
         [(entity)-[link:AFFORDS|DOES_NOT_AFFORD]->(affordance) |
          [affordance.name, CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END]],
         [(entity)-[:SAME_AS]->(other) | other.id],
         COLLECT { MATCH (entity)-[:SUBJECT_OF|HAS_OBJECT]-(episode) RETURN DISTINCT episode.relation }]] AS entities
