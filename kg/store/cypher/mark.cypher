// Says that a run of learning has begun or ended its commit.
MERGE (mark:Affkg {id: 'store:commit'})
SET mark:Store, mark += $mark
