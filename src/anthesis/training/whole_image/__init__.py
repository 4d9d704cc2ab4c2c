"""Training a classifier or a regressor."""
