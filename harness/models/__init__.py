"""Language models behind two batched operations: attention between spans, and log-probabilities.

Importing this package does not import torch. Weights load only when a value is not in the cache.
"""
