// A hand rubbed it to and fro on something flat.
// @extends wipe
RETURN thing.id AS entity, evidence.id AS evidence
