MATCH (store:Affkg {id: 'store'})
USING INDEX SEEK store:Affkg(id)
RETURN elementId(store) AS element
