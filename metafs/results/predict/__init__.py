"""Applies a panel to new samples."""
