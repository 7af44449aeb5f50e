"""Vectors and codes made from the upper sets, and measures of how faithful they are."""
