"""All that is read from or written to a user's file."""
