// It was opened.
// @extends open
RETURN thing.id AS entity, evidence.id AS evidence
