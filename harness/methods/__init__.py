"""Ways to resolve a problem, one module for each. `registry` builds them by name."""
