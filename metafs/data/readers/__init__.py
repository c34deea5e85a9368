"""One module for each family of formats. Each turns a source into a `Study`."""
