"""Decides how many requests may be with a server at once, and when none may."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz

_LOG = logging.getLogger(__name__)
_LOOK_AGAIN_SECONDS = 0.05
_NOTICEABLE_SECONDS = 5
_FIRST_STREAK, _LONGEST_STREAK = 2, 128


class Stopped(Exception):
    """The run ended while a request waited for its turn."""


class Throttle:
    """Halves the number when the server is overloaded, and adds one after a streak of answers.

    The streak grows with every overload, so that a fixed limit is seldom tried again.
    """

    def __init__(self, most: int) -> None:
        self._most = self._allowed = most
        self._active = self._answers = self._overloads = 0
        self._streak, self._closed_until = _FIRST_STREAK, 0.0
        self._change = threading.Condition()

    @contextmanager
    def turn(self, stop: threading.Event) -> Iterator[Callable[[float], None]]:
        """Waits for a place. Yields the function that reports an overload, with its pause."""
        with self._change:
            while not stop.is_set() and (
                self._active >= self._allowed or time.monotonic() < self._closed_until
            ):
                self._change.wait(_LOOK_AGAIN_SECONDS)
            if stop.is_set():
                raise Stopped
            self._active += 1
            overloads = self._overloads
        try:
            yield lambda pause: self._slow_down(pause, overloads)
            self._speed_up()
        finally:
            with self._change:
                self._active -= 1
                self._change.notify_all()

    def _slow_down(self, pause: float, overloads_when_sent: int) -> None:
        with self._change:
            self._closed_until = max(self._closed_until, time.monotonic() + pause)
            # Requests that were sent together report one overload.
            if overloads_when_sent == self._overloads:
                self._overloads += 1
                self._allowed, self._answers = max(self._allowed // 2, 1), 0
                self._streak = min(2 * self._streak, _LONGEST_STREAK)
                if pause >= _NOTICEABLE_SECONDS:
                    _LOG.info("The server asks for a pause of %.0f seconds.", pause)

    def _speed_up(self) -> None:
        with self._change:
            self._answers += 1
            if self._answers >= self._streak:
                self._allowed, self._answers = min(self._allowed + 1, self._most), 0
                self._streak = max(self._streak * 3 // 4, _FIRST_STREAK)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response asks the client to wait, given as a number or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after")):
            return max(mktime_tz(date) - time.time(), 0)
    return None
