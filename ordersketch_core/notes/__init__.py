"""Find concepts in notes: text is cut into `tokens`, `phrases` meet the `index`, and `context` gives a status."""
