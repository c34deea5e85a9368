"""Many jobs in one folder: what is left to do, and where it runs."""
