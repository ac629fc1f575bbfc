"""What both ends of a gRPC connection must agree on."""

SERVICE = "cogfront.v1.FitnessService"
# With the status UNAVAILABLE: the service did not take the call, so it is waited for and nothing counts as lost.
BUSY = "cogfront: busy"
WENT_AWAY = "the service went away during the call"

_MESSAGE_BYTES = 1 << 30
_BOTH = [("grpc.max_receive_message_length", _MESSAGE_BYTES), ("grpc.max_send_message_length", _MESSAGE_BYTES)]

CLIENT_OPTIONS = [
    *_BOTH,
    ("grpc.keepalive_time_ms", 30_000),
    # A single-threaded service cannot answer a ping while its model runs; the call's deadline covers that.
    ("grpc.keepalive_timeout_ms", 3_600_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
]
SERVER_OPTIONS = [
    *_BOTH,
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    ("grpc.http2.max_ping_strikes", 0),
    ("grpc.so_reuseport", 0),  # or a second model on the same port would silently get half of the calls
]
