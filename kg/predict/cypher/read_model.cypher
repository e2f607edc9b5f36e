// The data comes only if it differs from the caller's copy.
MATCH (model:Affkg {id: 'attribute-model'})
RETURN model.format AS format, model.digest AS digest,
       CASE WHEN model.digest = $known THEN null ELSE model.data END AS data
