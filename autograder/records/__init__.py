"""Papers, keys, results and the one encoding of values."""
