"""Structured logs, and the metrics that several services share."""

import json
import logging
from datetime import UTC, datetime

from prometheus_client import Counter

DROPPED = Counter("cogfront_dropped_messages", "Messages that were dropped.", ["origin", "reason"])

_logger = logging.getLogger("cogfront")
_logger.addHandler(logging.NullHandler())
_LONGEST_FIELD = 4000


def log(event: str, **fields: object) -> None:
    _logger.info(event, extra={"fields": fields})


def warn(event: str, **fields: object) -> None:
    _logger.warning(event, extra={"fields": fields})


def start_logging(service: str, *, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(service, as_json))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)


class _Formatter(logging.Formatter):
    """Values are quoted in both forms, so that a lab's text cannot forge a line."""

    def __init__(self, service: str, as_json: bool) -> None:
        super().__init__()
        self._service, self._as_json = service, as_json

    def format(self, record: logging.LogRecord) -> str:
        given = getattr(record, "fields", {})
        fields = {key: value[-_LONGEST_FIELD:] if isinstance(value, str) else value for key, value in given.items()}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        head = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "event": record.getMessage(),
        }
        if self._as_json:
            return json.dumps(head | fields, default=str)
        return " ".join([*head.values(), *(f"{key}={json.dumps(value, default=str)}" for key, value in fields.items())])
