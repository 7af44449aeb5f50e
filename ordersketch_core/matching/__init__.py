"""Which concepts mean the same, the merge that joins them, and where a new concept belongs."""
