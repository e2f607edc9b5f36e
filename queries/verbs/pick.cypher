// A hand lifted it from where it stood.
// @says picks up {object}
// @condition it is off its support in a hand: carried, touched or moving
UNWIND $holds AS hold
WITH hold WHERE hold.lifted
// @condition it was seen at rest just before
  AND hold.origin IS NOT NULL
// @condition it was not inside anything, which would be take-out
  AND NOT hold.origin.inside
RETURN hold.entity AS entity, hold.origin.evidence AS evidence, hold.origin.confidence AS confidence,
       hold.origin.frame AS start_frame, hold.origin.frame AS end_frame
