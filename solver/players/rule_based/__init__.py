"""The built-in rule-based players and their referee, as kernels."""
