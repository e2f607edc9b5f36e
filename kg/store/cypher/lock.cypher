// Writing to this node makes every other writer wait until the transaction ends.
MERGE (store:Affkg {id: 'store'})
ON CREATE SET store:Store
SET store.format = $format
