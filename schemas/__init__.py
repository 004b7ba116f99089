"""The records, topic names and settings that every role shares."""
