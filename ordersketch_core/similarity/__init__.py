"""How alike concepts are: exact measures, and short bit codes that follow one of them."""
