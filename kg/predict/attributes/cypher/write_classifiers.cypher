UNWIND $rows AS row
CREATE (classifier:Affkg:Classifier)
SET classifier = row
