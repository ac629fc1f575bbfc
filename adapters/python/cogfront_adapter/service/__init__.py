"""What every service shares, and the two that a lab runs: the NATS worker and the gRPC server."""
