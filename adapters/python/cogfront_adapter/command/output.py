"""Picks a command's answer out of whatever else it prints."""

import itertools
import json
import re
from typing import Any

from cogfront_adapter.processes import LogTail

Reply = dict[str, Any]

_ANSWER_KEYS = frozenset({"predictions", "failed", "refused", "batches", "values"})
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_STARTS = 50
_NOT_JSON = "the answer is not JSON on one line (write null for no value, and NaN only as NaN)"
_decoder = json.JSONDecoder(strict=False)


class Output:
    """A command's standard output. All but the awaited answer goes to the log."""

    def __init__(self, log: LogTail) -> None:
        self._log = log
        self._pending = bytearray()
        self._id = 0
        self._longest = 0

    def expect(self, request_id: int, longest: int) -> None:
        self._id, self._longest = request_id, longest

    def feed(self, chunk: bytes) -> Reply | None:
        self._pending += chunk
        if b"\n" not in chunk:
            if len(self._pending) > 2 * self._longest:
                self._log.add(bytes(self._pending[: -self._longest]))
                del self._pending[: -self._longest]
            return None
        lines, _, self._pending = self._pending.rpartition(b"\n")
        reply = None
        for line in lines.split(b"\n") if b"%d" % self._id in lines else [lines]:
            if reply is None and (reply := self._answer_in(line) or self._garbled_answer_in(line)):
                continue
            if line:
                self._log.add(bytes(line) + b"\n")
        return reply

    def unfinished_answer(self) -> Reply | None:
        """An answer that lacks only its line break."""
        if reply := self._answer_in(self._pending):
            self._pending.clear()
        return reply

    def flush(self) -> None:
        self._log.add(bytes(self._pending))
        self._pending.clear()

    def _answer_in(self, line: bytearray) -> Reply | None:
        if b"%d" % self._id not in line:
            return None
        text = line.decode(errors="replace")
        # Chatter with no line break of its own can come first, so look from both ends.
        starts = [match.start() for match in _OBJECT_START.finditer(text)]
        for start in itertools.chain(starts[:1], reversed(starts[1:][-_MOST_STARTS:])):
            try:
                found: Reply = _decoder.raw_decode(text, start)[0]
            except (ValueError, RecursionError):
                continue
            # R's jsonlite wraps every lone value in a list.
            if found.get("id") not in (self._id, [self._id], str(self._id)):
                continue
            if _ANSWER_KEYS.isdisjoint(found):
                if "seed" in found:  # the model printed its request
                    return None
                self._log.add(bytes(line) + b"\n")
                return {"failed": 'the answer has neither "predictions" nor "failed"'}
            if start:
                self._log.add(text[:start].encode() + b"\n")
            return found
        return None

    def _garbled_answer_in(self, line: bytearray) -> Reply | None:
        """Waiting for a better answer would only end in a time-out."""
        named = rb"""["']id["']\s*:\s*\[?%d\b\]?""" % self._id
        if re.search(named, line) and (
            re.search(rb"""["'](predictions|failed)["']\s*:""", line) or re.fullmatch(rb"\s*%b,?\s*" % named, line)
        ):
            self._log.add(bytes(line) + b"\n")
            return {"failed": _NOT_JSON}
        return None
