"""Words as text: how they are normalised and stemmed, and how terms resemble or contradict each other."""
