// Every cluster loses its place in the tree. Those that get no new one are deleted once their members have left.
MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:'
FOREACH (link IN [(cluster)<-[link:PART_OF]-(:Affkg) | link] | DELETE link)
REMOVE cluster.leaf
