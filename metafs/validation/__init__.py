"""Judges a recipe on samples that it never saw: resampling, nesting and permutations."""
