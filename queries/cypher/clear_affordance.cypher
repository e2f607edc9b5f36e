// Take out what was observed of one affordance in some videos.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS entity
UNWIND [(entity)-[link:AFFORDS {source: 'observed'}]->(to) WHERE to.id = 'affordance:' + $name | link] AS link
DELETE link
FOREACH (graphlet IN [(entity)<-[:ABOUT]-(shown:Affkg) WHERE $name IN shown.affordances | shown] |
  SET graphlet.affordances = [name IN graphlet.affordances WHERE name <> $name])
