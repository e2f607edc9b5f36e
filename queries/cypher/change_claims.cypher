// A claim is a workspace's id and a pattern's stamp. They stay with the server, and are in no backup.
MATCH (store:Affkg {id: 'store'})
USING INDEX SEEK store:Affkg(id)
SET store.claims = [claim IN coalesce(store.claims, []) WHERE NOT claim IN $added + $removed] + $added
