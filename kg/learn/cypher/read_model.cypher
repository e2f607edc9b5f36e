MATCH (model:Affkg {id: 'model'})
RETURN model.format AS format, model.preset AS preset, model.cut AS cut, model.digest AS digest
