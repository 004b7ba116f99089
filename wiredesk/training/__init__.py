"""Trains the models that workers serve, after Perosin's thesis. docs/training.md cites it."""
