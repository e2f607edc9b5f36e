MERGE (model:Affkg {id: 'model'})
SET model:Model, model += $properties
