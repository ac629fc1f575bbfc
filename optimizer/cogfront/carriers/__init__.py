"""What moves messages between the optimizer, the aggregator and the workers."""
