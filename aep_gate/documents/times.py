"""Points in time as documents write them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator

from aep_gate.documents.model import fault

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST_ZONE = timedelta(hours=14)
_EPOCH_MILLISECONDS = re.compile(r"[0-9]{12,}")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Instant(NamedTuple):
    time: datetime
    date_only: bool = False

    def is_after(self, now: datetime) -> bool:
        """A bare date is in the future only until that day begins somewhere on earth."""
        if self.date_only:
            return self.time - now > _EARLIEST_ZONE
        return self.time > now

    def __str__(self) -> str:
        if self.date_only:
            return self.time.date().isoformat()
        return self.time.isoformat().replace("+00:00", "Z")


def parse_instant(value: Any) -> Instant:
    """A calendar date (midnight UTC), an ISO 8601 time (UTC unless it says), or epoch milliseconds."""
    if isinstance(value, Instant):
        return value
    text = str(value).strip()
    try:
        if _EPOCH_MILLISECONDS.fullmatch(text):
            return Instant(_EPOCH + timedelta(milliseconds=int(text)))
        if date := _DATE.match(text):
            time = datetime.fromisoformat(text)
            in_utc = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
            return Instant(in_utc, date_only=text == date[0])
    except (ValueError, OverflowError):
        pass
    hint = "write a date (2026-08-30), an ISO time (2026-08-30T09:00:00Z) or epoch milliseconds"
    raise fault("invalid_time", f"`{text[:80]}` is not a time", hint)


When = Annotated[Instant, PlainValidator(parse_instant, json_schema_input_type=str | int)]
