"""Find concepts in notes. Text is cut into `tokens`, `phrases` are looked up, and `context` says of whom they hold."""
