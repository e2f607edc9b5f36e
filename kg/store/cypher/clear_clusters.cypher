// The clusters in $keep stay, with their members but without their place in the tree.
MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:'
WITH cluster, [(cluster)<-[link:PART_OF]-(:Affkg) | link] AS links
FOREACH (link IN links | DELETE link)
WITH cluster
WHERE NOT cluster.id IN $keep
DETACH DELETE cluster
