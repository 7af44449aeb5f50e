"""Users' tables that are no ontology: notes, pairs, counts and codes."""
