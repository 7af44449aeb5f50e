"""The words by which an ontology's tables tell links, origins and kinds of fact apart."""

IS_A = "is_a"
EDIT = "edit "  # an origin that starts so ends in the number of a local edit

# A fact is anything said of a concept but its label, definition and parents. These are its kinds.
SYNONYM = "synonym:"  # followed by a scope
EXACT, RELATED, BROAD, NARROW = (SYNONYM + scope for scope in ("exact", "related", "broad", "narrow"))
RELATION = "relation:"  # followed by a name such as part_of; the value is the other concept's id
ALIAS = "alias"  # another id of the same concept
XREF = "xref"
EQUIVALENT = "equivalent_to"
DISJOINT = "disjoint_from"
REPLACED_BY = "replaced_by"
ANNOTATION = "annotation:"  # followed by a name, such as a table's extra column
CONSIDER = ANNOTATION + "consider"  # a concept that may serve in place of a retired one
LOGICAL = "logic:"  # a logical definition, of one of the next kinds; `logic` says how its value is spelled
ALL_OF, ANY_OF, PARTLY_READ = (LOGICAL + form for form in ("all_of", "any_of", "partly_read"))
