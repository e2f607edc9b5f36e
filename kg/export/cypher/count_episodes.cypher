// The number of spatial relations in these videos.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
MATCH (video)-[:HAS_ENTITY]->(entity)
RETURN sum(COUNT { (entity)-[:SUBJECT_OF]->() }) AS episodes
