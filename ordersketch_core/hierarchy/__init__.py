"""The exact order of an ontology: upper sets, distances, loops and their repair."""
