"""Runs the pipeline, or some of its roles, on this machine."""
