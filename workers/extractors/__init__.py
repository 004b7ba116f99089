"""The extractors that are trained, and so run in workers."""
