MATCH (classifier:Affkg)
USING INDEX SEEK classifier:Affkg(id)
WHERE classifier.id STARTS WITH 'classifier:'
RETURN classifier.attribute AS attribute, classifier.format AS format, classifier.data AS data
ORDER BY classifier.id
