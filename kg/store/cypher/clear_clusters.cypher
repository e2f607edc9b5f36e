// The clusters in $keep stay, without their members and their place in the tree.
MATCH (cluster:Affkg)
WHERE cluster.id STARTS WITH 'cluster:'
WITH cluster, [(cluster)<-[link:IN_CLUSTER|PART_OF]-(:Affkg) | link] AS links
FOREACH (link IN links | DELETE link)
WITH cluster
WHERE NOT cluster.id IN $keep
DETACH DELETE cluster
