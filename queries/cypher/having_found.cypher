// Those of $entities that were observed to have the affordance $name, or that a step of that verb acts on.
UNWIND $entities AS id
MATCH (entity:Affkg {id: id})
USING INDEX SEEK entity:Affkg(id)
WHERE $name IN CASE $kind
  WHEN 'verb' THEN [(entity)<-[:ACTS_ON]-(step) | step.verb]
  ELSE [(entity)-[link:AFFORDS WHERE link.source = 'observed']->(affordance) | affordance.name] END
RETURN id
