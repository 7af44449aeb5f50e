"""The scores and thresholds of `align` that are set by judgement, on a scale from 0 to 1.

What names and neighbours are worth is fitted: see `clues`. No reference that it is fitted on has codes, a third
ontology or inexact synonyms, so those are weighed here.
"""

# What becomes of a pair with at least this score.
EXACT_MATCH = 0.75  # if it also beats its rivals
CLOSE_MATCH = 0.2
DOUBTFUL = 0.6  # the most for a mere likeness, and so less than for an xref
RIVALLED_FACTOR = 0.74  # puts the reported confidence of a tied or beaten pair below EXACT_MATCH

# How surely a term names its concept, where a label has 1.
EXACT_SYNONYM = 0.94
UNSCOPED_SYNONYM = 0.9  # where no synonym is marked exact, "related" is only the default scope
RELATED_SYNONYM = 0.6
LOOSE_SYNONYM = 0.58  # broad, narrow, or an example under a class such as "Other ..."
ABBREVIATION_FACTOR = 0.5

# Two concepts that share an id. A gain is multiplied by the word overlap of their labels.
DECLARED_EQUIVALENT = 1.0
IMPORTED_ID = 0.9  # one ontology has only a placeholder for it
SAME_ID, SAME_ID_GAIN = 0.4, 0.4
LEAST_OVERLAP_PREFIXED_ID, LEAST_OVERLAP_BARE_ID = 0.5, 0.6  # for the same id to count
DIRECT_XREF, SHARED_XREF, XREF_GAIN = 0.62, 0.5, 0.2
PLACED_CODE = 0.25  # the share of a code's remaining doubt that matched neighbours remove

# Two concepts that match one concept of a third ontology. This multiplies the weaker of the two scores.
BRIDGE_FACTOR = 0.95
