// Graphlets, with their ids and clusters
// @param video: text = null - only in the video with this name or id
// @param cluster: text = null - only in the cluster with this name or id
// @param novel: boolean = false - only those that fit no cluster
// @param limit: count = 100 - how many to show
// @empty No stored interaction matches. Clusters come from `affkg learn`.
MATCH (video:Affkg:Video)
WHERE $video IS NULL OR $video IN [video.id, video.name]
MATCH (video)-[:HAS_ENTITY]->(object)<-[:ABOUT]-(graphlet:Affkg)
WITH video, object, graphlet, [(graphlet)-[:IN_CLUSTER]->(cluster) | cluster][0] AS cluster
WHERE (NOT $novel OR graphlet.novel) AND ($cluster IS NULL OR $cluster IN [cluster.id, cluster.name])
WITH video, object, graphlet, cluster
ORDER BY video.name, video.id, graphlet.start_s, graphlet.id LIMIT $limit
RETURN video.name AS video, object.name AS object, [(graphlet)-[:PARTNER]->(partner) | partner.name][0] AS partner,
       graphlet.start_s AS start_s, graphlet.end_s AS end_s, graphlet.name AS name,
       coalesce(cluster.name, cluster.id) AS cluster, graphlet.novel AS novel,
       [(graphlet)-[:HAS_SHAPE]->(shape) | shape.summary][0] AS what, graphlet.id AS id
