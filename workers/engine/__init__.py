"""Models and decoding. Needs only torch and transformers, and imports nothing else from the project."""
