"""Turns requests into enriched records: batching, caching and generation."""
