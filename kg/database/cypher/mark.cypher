// Says that a commit, a run of learning or a restore has begun to reach the graph, or has reached all of it.
MERGE (mark:Affkg {id: 'store:commit'})
SET mark:Store, mark += $mark
