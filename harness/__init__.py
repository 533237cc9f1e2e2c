"""A multilingual benchmark harness for Winograd schemas."""
