"""Survival and continuous outcomes: against the lasso, beyond the clinic, and on shuffled outcomes."""
