MATCH (store:Affkg {id: 'store'})
SET store.cut = $cut, store.seed = $seed
