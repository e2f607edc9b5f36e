MERGE (model:Affkg {id: 'attribute-model'})
SET model:AttributeModel, model = $properties, model.id = 'attribute-model'
