// How many entities of some videos were observed to have one affordance.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS entity
UNWIND [(entity)-[link:AFFORDS {source: 'observed'}]->(to) WHERE to.id = 'affordance:' + $name | link] AS link
RETURN count(link) AS entities
