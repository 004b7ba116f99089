"""Wire and archive formats, each mapped to `Story`."""
