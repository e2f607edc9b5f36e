UNWIND $rows AS row
MERGE (cluster:Affkg {id: row.id})
SET cluster:Cluster, cluster += row
