"""The exact order of an ontology: groups, upper sets, walks and code lists."""
