// Of some videos, those that have an episode of each of these relations.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
WITH id, [(video)-[:HAS_ENTITY]->()-[:SUBJECT_OF]->(episode) | episode.relation] AS present
WHERE all(relation IN $needs WHERE relation IN present)
RETURN id AS video
