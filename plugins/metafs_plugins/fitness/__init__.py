"""The built-in fitness functions, one a file."""
