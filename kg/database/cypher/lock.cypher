// Writing to this node makes every other writer wait until the transaction ends. The format is read after
// that, in case a newer affkg had the lock before.
MERGE (store:Affkg {id: 'store'})
ON CREATE SET store:Store, store.format = $format
SET store.locked = true
REMOVE store.locked
RETURN store.format AS format
