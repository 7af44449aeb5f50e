"""Results that are no ontology: embeddings, closures, tables and value sets."""
