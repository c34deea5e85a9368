"""The built-in classifiers, one a file."""
