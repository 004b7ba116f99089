"""The fact check: whether a headline says only what its story does."""
