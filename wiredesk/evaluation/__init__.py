"""Scores headlines and summaries against references."""
