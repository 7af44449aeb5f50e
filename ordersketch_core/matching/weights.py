"""The scores and thresholds of `align`, on a scale from 0 to 1.

All are set by judgement: no fit is on record. The matching rules were tuned on the errors in one half
of OAEI Anatomy, so check a change with ``python -m benchmarks.alignment``, which scores both halves.
"""

# What becomes of a pair with at least this score.
EXACT_MATCH = 0.75  # if it also beats its rivals
CLOSE_MATCH = 0.55
SETTLED = 0.85  # above this, a match's concepts are not searched for word variants
RIVALLED_FACTOR = 0.74  # puts the reported confidence of a tied or beaten pair below EXACT_MATCH

# How surely a term names its concept, where a label has 1. Both terms' weights multiply their pair's score.
EXACT_SYNONYM = 0.94
RELATED_SYNONYM = 0.6
UNSCOPED_SYNONYM = 0.9  # where no synonym is marked exact, "related" is only the default scope
LOOSE_SYNONYM = 0.58  # broad, narrow, or an example under a class such as "Other ..."
ABBREVIATION_FACTOR = 0.7

# Two terms with equal keys.
SAME_WORDS = 0.97
SAME_WORDS_AND_PARENT = 0.96
SAME_LETTERS = 0.95
SAME_ROOTS = 0.88
SAME_ROOTS_OTHER_HEAD = 0.7  # a pelvic kidney is no kidney pelvis
VERBATIM_BONUS = 0.01  # the normalised terms are identical

# Two terms that differ in one word.
ADDED_WORD = 0.58
IMPLIED_WORD = 0.72  # the added word is in the label of a parent
KNOWN_SWAP, SWAP_TRUST_GAIN = 0.58, 0.36  # synonyms make the same swap; the gain is multiplied by its trust
TRUSTED_SWAP = 0.2  # above this trust, the comment cites the synonyms
CHECKED_VARIANT = 0.6  # above this score, the two terms are checked for a contrast

# Two concepts that share an id. A gain is multiplied by the word overlap of their labels.
DECLARED_EQUIVALENT = 1.0
IMPORTED_ID = 0.9  # one ontology has only a placeholder for it
SAME_ID, SAME_ID_GAIN = 0.4, 0.4
LEAST_OVERLAP_PREFIXED_ID, LEAST_OVERLAP_BARE_ID = 0.5, 0.6  # for the same id to count
DIRECT_XREF, SHARED_XREF, XREF_GAIN = 0.62, 0.5, 0.2

# Two concepts that match one concept of a third ontology. This multiplies the weaker of the two scores.
BRIDGE_FACTOR = 0.95

# The share of a pair's remaining doubt, 1 - score, that is removed by:
FURTHER_EVIDENCE = 1 / 3  # at most
MATCHED_ANCESTOR = 0.15  # one or two links up
MATCHED_PARENT = 0.1  # in addition
MATCHED_CHILD = 0.15
