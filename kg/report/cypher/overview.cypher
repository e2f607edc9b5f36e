// Whether there is any video, and how the clusters were learned, if they were.
OPTIONAL MATCH (model:Affkg {id: 'model'})
RETURN EXISTS { (:Affkg:Video) } AS videos, model.preset AS preset, model.cut AS cut
