"""The live console and the HTTP interface."""
