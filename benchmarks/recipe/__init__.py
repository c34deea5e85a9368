"""The default recipe beside the baselines and the papers' methods, on held-out samples."""
