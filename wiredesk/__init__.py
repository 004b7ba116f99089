"""What a person touches: the commands, and the processes that they start."""
