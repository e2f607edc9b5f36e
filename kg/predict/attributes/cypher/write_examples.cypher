UNWIND $rows AS row
CREATE (example:Affkg:Example)
SET example = row
