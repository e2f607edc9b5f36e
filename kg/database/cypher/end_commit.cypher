// Says that a commit has been applied, unless the next one has begun. The first write locks the marker.
MATCH (mark:Affkg {id: 'store:commit'})
SET mark.locked = true
REMOVE mark.locked
WITH mark WHERE mark.commit = $commit
SET mark.committing = null
