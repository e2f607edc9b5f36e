// Some videos' steps. Those in $keep lose only affkg's own links, so that a user's stay.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [(video)-[has:HAS_STEP]->(step:Affkg) | [has, step]] AS pair
WITH pair[0] AS has, pair[1] AS step
WITH has, step, [(step)-[link:NEXT|ACTS_ON|TARGET|BY|EVIDENCE|REQUIRES|ADDS|DELETES]->(:Affkg) | link] AS links
FOREACH (link IN links + [has] | DELETE link)
WITH collect(step) AS steps
FOREACH (step IN [step IN steps WHERE $keep[step.id] IS NULL] | DETACH DELETE step)
