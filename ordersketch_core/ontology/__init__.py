"""An ontology's immutable tables, their assembly and their differences, and the names and IRIs of its concepts."""
