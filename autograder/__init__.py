"""An autograder for machine-learning courses."""
