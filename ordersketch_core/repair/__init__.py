"""What is wrong with a hierarchy: its loops, the cuts that would end them, and other findings."""
