"""A module for each format of ontology, and what several of them share. `registry` is the table of them."""
