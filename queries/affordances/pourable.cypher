// It was tilted with its mouth above another vessel, and not put into that.
// @extends pour
RETURN thing.id AS entity, evidence.id AS evidence, sure AS confidence
