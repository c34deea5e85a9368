"""The built-in prefilters, one a file."""
