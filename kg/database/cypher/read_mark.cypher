MATCH (mark:Affkg {id: 'store:commit'})
RETURN mark.begun AS begun, mark.ended AS ended, mark.swap AS swap, mark.step AS step,
       mark.commit AS commit, mark.committing AS committing
