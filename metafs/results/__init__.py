"""What a run found: the result, its folder, its panel, and comparisons between results."""
