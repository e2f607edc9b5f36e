// Graphlets, with their ids and clusters
// @param video: video = null - only in the video with this name or id
// @param cluster: cluster = null - only in the cluster with this name or id
// @param novel: boolean = false - only those that fit no cluster
// @param limit: count = 100 - how many to show
// @empty No stored interaction matches. Clusters come from `affkg learn`.
CYPHER 5
WITH COLLECT {
  MATCH (cluster:Affkg)
  USING INDEX SEEK cluster:Affkg(id) USING INDEX SEEK cluster:Affkg(name)
  WHERE (cluster.id = $cluster OR cluster.name = $cluster) AND cluster.leaf
  RETURN cluster
} AS clusters
// Graphlets that are few are gathered and sorted. Those that are many are soon met by going through the videos.
WITH clusters, CASE
  WHEN $video IS NOT NULL THEN null
  WHEN $cluster IS NOT NULL THEN CASE WHEN reduce(total = 0, one IN clusters | total + one.size) < 5000 THEN COLLECT {
    UNWIND clusters AS cluster MATCH (cluster)<-[:IN_CLUSTER]-(graphlet) RETURN graphlet
  } END
  WHEN $novel THEN COLLECT {
    MATCH (shape:Affkg)
    USING INDEX SEEK shape:Affkg(id)
    WHERE shape.id STARTS WITH CASE WHEN $novel THEN 'shape:' END AND shape.cluster IS NULL AND shape.vector IS NOT NULL
    MATCH (shape)<-[:HAS_SHAPE]-(graphlet)
    RETURN graphlet LIMIT 5000
  }
END AS gathered
WITH clusters, CASE WHEN size(gathered) < 5000 THEN gathered END AS few
CALL (few) {
  UNWIND few AS graphlet
  MATCH (graphlet)-[:ABOUT]->(object)
  WITH object, collect(graphlet) AS graphlets
  WITH [(home:Affkg)-[:HAS_ENTITY]->(object) | home][0] AS video, collect(graphlets) AS parts
  RETURN video, reduce(joined = [], part IN parts | joined + part) AS graphlets ORDER BY video.name, video.id
  UNION ALL
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
  RETURN video, null AS graphlets ORDER BY video.id
  UNION ALL
  // Only videos have a fingerprint, and this index has them in order of name.
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(name, fingerprint)
  WHERE video.name >= CASE WHEN $video IS NULL AND few IS NULL THEN '' END AND video.fingerprint IS NOT NULL
  RETURN video, null AS graphlets ORDER BY video.name, video.id
}
CALL (video, graphlets, clusters) {
  WITH video, graphlets, [cluster IN clusters | cluster.id] AS wanted
  UNWIND coalesce(graphlets, [(video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg) | graphlet]) AS graphlet
  WITH graphlet WHERE (NOT $novel OR graphlet.novel) AND ($cluster IS NULL OR graphlet.cluster IN wanted)
  RETURN graphlet ORDER BY graphlet.start_s, graphlet.id
}
WITH video, graphlet LIMIT toInteger($limit)
RETURN video.name AS video, [(graphlet)-[:ABOUT]->(object) | object.name][0] AS object,
       [(graphlet)-[:PARTNER]->(partner) | partner.name][0] AS partner,
       graphlet.start_s AS start_s, graphlet.end_s AS end_s, graphlet.name AS name,
       [(graphlet)-[:IN_CLUSTER]->(cluster) | coalesce(cluster.name, cluster.id)][0] AS cluster, graphlet.novel AS novel,
       [(graphlet)-[:HAS_SHAPE]->(shape) | shape.summary][0] AS what, graphlet.id AS id,
       [(graphlet)-[:ABOUT]->(object) | object.category][0] AS category
