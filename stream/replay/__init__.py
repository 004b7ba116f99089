"""Publishes an archive to a running deployment, in the order and rhythm of its times."""
