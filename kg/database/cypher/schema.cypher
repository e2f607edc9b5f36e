// Everything is indexed through the label Affkg, so other nodes in the database are not constrained.
CREATE CONSTRAINT affkg_id IF NOT EXISTS FOR (n:Affkg) REQUIRE n.id IS UNIQUE;
CREATE INDEX affkg_name IF NOT EXISTS FOR (n:Affkg) ON (n.name);
// Only videos have both, so this lists them in order of name without a scan.
CREATE INDEX affkg_videos IF NOT EXISTS FOR (n:Affkg) ON (n.name, n.fingerprint);
CREATE INDEX affkg_opening IF NOT EXISTS FOR (n:Affkg) ON (n.opening);
// Only shapes have a `vector`: graphlets repeat their shape's embedding, and equal vectors make a search miss.
CREATE VECTOR INDEX affkg_shapes IF NOT EXISTS FOR (n:Affkg) ON (n.vector)
OPTIONS {indexConfig: {`vector.dimensions`: 128, `vector.similarity_function`: 'cosine'}};
CREATE VECTOR INDEX affkg_appearances IF NOT EXISTS FOR (n:Affkg) ON (n.appearance)
OPTIONS {indexConfig: {`vector.dimensions`: 384, `vector.similarity_function`: 'cosine'}};
CREATE INDEX affkg_verb IF NOT EXISTS FOR (n:Affkg) ON (n.verb);
CREATE FULLTEXT INDEX affkg_words IF NOT EXISTS FOR (n:Affkg) ON EACH [n.name, n.category, n.verb, n.task];
CREATE INDEX affkg_category IF NOT EXISTS FOR (n:Affkg) ON (n.category);
CREATE VECTOR INDEX affkg_image_embeddings IF NOT EXISTS FOR (n:Affkg) ON (n.image_embedding)
OPTIONS {indexConfig: {`vector.dimensions`: 768, `vector.similarity_function`: 'cosine'}}
