MATCH (store:Affkg {id: 'store'})
RETURN store.format AS format
