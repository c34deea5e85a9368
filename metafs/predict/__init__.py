"""The saved panel, and its use on new samples."""
