MATCH (store:Affkg {id: 'store'})
USING INDEX SEEK store:Affkg(id)
UNWIND store.claims AS claim
RETURN split(claim, ' ')[0] AS workspace, split(claim, ' ')[1] AS stamp
