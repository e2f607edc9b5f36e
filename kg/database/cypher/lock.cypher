// Writing to this node makes every other writer wait until the transaction ends. The format is read after
// that, in case a newer affkg had the turn before.
MERGE (store:Affkg {id: 'store'})
ON CREATE SET store:Store, store.format = $format
SET store.turn = true
REMOVE store.turn
RETURN store.format AS format
