"""Self-study in a local web page."""
