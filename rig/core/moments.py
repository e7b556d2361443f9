"""Dates and times as people give them in a filter. One with no zone is in the rig's."""

import datetime as dt
from typing import Annotated

from pydantic import AfterValidator


def span_s(moment: str) -> tuple[float, float]:
    """Its first and last instant. A date lasts all day."""
    try:
        day = dt.date.fromisoformat(moment)
    except ValueError:
        time_s = dt.datetime.fromisoformat(moment).timestamp()
        return time_s, time_s
    return dt.datetime.combine(day, dt.time.min).timestamp(), dt.datetime.combine(day, dt.time.max).timestamp()


def day_of(moment: str) -> dt.date:
    return dt.datetime.fromisoformat(moment).astimezone().date()


def checked_moment(moment: str) -> str:
    try:
        span_s(moment)
        day_of(moment)
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError("give a date or a time, such as 2027-05-04 or 2027-05-04T09:30:00Z") from error
    return moment


Moment = Annotated[str, AfterValidator(checked_moment)]
