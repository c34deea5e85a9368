"""From training samples to a model: preprocess, prefilter, score, and the search loop."""
