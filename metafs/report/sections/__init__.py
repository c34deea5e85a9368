"""The report's sections: which tables, figures and words go where."""
