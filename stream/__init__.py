"""From raw input to requests: feeds, text handling, the Faust agent and replay."""
