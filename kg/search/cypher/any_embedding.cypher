CALL db.index.vector.queryNodes('affkg_image_embeddings', 1, $vector) YIELD node
RETURN node.id AS id
