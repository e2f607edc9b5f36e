// A hand took it out of a container.
// @says takes {object} out[ of {target}]
// @condition a hand takes it from where it rests
UNWIND $holds AS hold
// @condition it was inside something just before
WITH hold WHERE hold.origin.inside
RETURN hold.entity AS entity, hold.origin.entity AS target, hold.origin.evidence AS evidence,
       hold.origin.confidence AS confidence, hold.origin.frame AS start_frame, hold.origin.frame AS end_frame
