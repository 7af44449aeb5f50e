"""Two ontologies into one: proposing matches, and merging with the order kept."""
