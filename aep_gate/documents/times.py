"""Points in time as documents write them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator

from aep_gate.documents.model import fault

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST_ZONE = timedelta(hours=14)


class Instant(NamedTuple):
    time: datetime
    date_only: bool = False

    def is_after(self, now: datetime) -> bool:
        """A bare date is in the future only until that day begins somewhere on earth."""
        return self.time - now > (_EARLIEST_ZONE if self.date_only else timedelta())

    def __str__(self) -> str:
        return self.time.date().isoformat() if self.date_only else self.time.isoformat().replace("+00:00", "Z")


def parse_instant(value: Any) -> Instant:
    """A calendar date (midnight UTC), an ISO 8601 time (UTC unless it says), or epoch milliseconds."""
    if isinstance(value, Instant):
        return value
    text = str(value).strip()
    try:
        if re.fullmatch(r"[0-9]{12,}", text):
            return Instant(_EPOCH + timedelta(milliseconds=int(text)))
        if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            time = datetime.fromisoformat(text)
            return Instant(time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC), len(text) == 10)
    except (ValueError, OverflowError):
        pass
    hint = "write a date (2026-08-30), an ISO time (2026-08-30T09:00:00Z) or epoch milliseconds"
    raise fault("invalid_time", f"`{text[:80]}` is not a time", hint)


When = Annotated[Instant, PlainValidator(parse_instant, json_schema_input_type=str | int)]
