"""Dates, times and durations as people and programs write them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    rf"(\d{{4}}[-/. ](?:\d\d?[-/.]|{_MONTH}[- ])\d\d?"
    r"|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_DAY}\b),?[-/ ]?(?:\d{{4}}|\d\d))"
    r"(?:(?:[t:]|,? | at )(\d\d?)"
    r"(?::(\d\d)(?::(\d\d(?:[.,]\d+)?))?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?)?"
    r" ?(?:z|[a-z]{1,3}t|utc)? ?(?:([-+])(\d\d?):?(\d\d)?)?"
)
NO_DATES = frozenset({"nat", "0000-00-00", "0000-00-00 00:00:00"})

# This could be hours and minutes, or minutes and seconds.
SHORT_CLOCK = re.compile(r"-?\d+:\d\d")
_CLOCK = re.compile(r"(?:(-?\d+) days?,? )?([-+]?)(?:(\d+):)?([0-5]?\d):([0-5]\d(?:\.\d+)?)")
_UNITS = ("d(?:ays?)?", "h(?:(?:ou)?rs?)?", "m(?:in(?:ute)?s?)?", "s(?:ec(?:ond)?s?)?")
_SPELLED = re.compile("(?:p(?=.*t))?" + "".join(rf"t?(?:(\d+(?:\.\d+)?) ?{u} ?)?" for u in _UNITS))


def parse_date(text: str, order: str) -> datetime | None:
    """Read a date, in UTC if it has an offset. ``order`` counts only where it is in doubt."""
    if not (match := _DATE.fullmatch(text.lower())):
        return None
    date, hour, minute, second, half, sign, zone_hours, zone_minutes = match.groups("0")
    parts = re.findall(rf"\d+|{_MONTH}", date)
    if len(parts[0]) == 4 and parts[0].isdecimal():
        year, month, day = parts
    elif parts[1].isdecimal() and (order == "mdy" or not parts[0].isdecimal()):
        month, day, year = parts
    else:
        day, month, year = parts
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    offset = int(sign + "1") * (3600 * int(zone_hours) + 60 * int(zone_minutes))
    with suppress(ValueError, OverflowError):
        moment = datetime(century + int(year), number, int(day), hours, int(minute))
        return moment + timedelta(seconds=float(second.replace(",", ".")) - offset)
    return None


def parse_duration(text: str) -> float | None:
    """Return the seconds in 4:48:24, "1 day, 4:48:24", "4h 48min" or PT4H48M. 4:48 has hours."""
    text = re.sub(r",(?=\d)", ".", text.lower()) + ":00" * bool(SHORT_CLOCK.fullmatch(text))
    if match := _CLOCK.fullmatch(text):
        days, sign, hours, minutes, seconds = match.groups("0")
    elif (match := _SPELLED.fullmatch(text)) and any(match.groups()):
        sign, days, hours, minutes, seconds = "", *match.groups("0")
    else:
        return None
    clock = 3600 * float(hours) + 60 * float(minutes) + float(seconds)
    return 86400 * float(days) + (-clock if sign == "-" else clock)


def is_date(text: str) -> bool:
    return bool(parse_date(text, "dmy") or parse_date(text, "mdy"))
