"""The pipeline as separate services, over NATS."""
