"""Reads survival times and events from a cohort's columns. What could mean two things is asked for, never guessed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats
from metafs.data.cells import is_absent_number
from metafs.data.messages import listing
from metafs.data.names import ABSENT, positions
from metafs.errors import MetafsError, unknown

_ENDPOINT = r"(os|dfs|pfs|d?rfs|dss|css|efs|dmfs|mfs|pfi|dfi|bcr|ttp)"
_SETBACK = r"relapse|recur|metasta|progress"
_DURATION = re.compile(r"time|days|months|years|weeks|follow ?up|\bfu\b")
_OF_SURVIVAL = re.compile(
    rf"surv|death|{_SETBACK}|follow|\bfu\b|futime|last|event|^(time|days|months|years)$|\b{_ENDPOINT}\b"
)
_BARE_TIME = re.compile(rf"(t )?{_ENDPOINT}|(\w+ )*(surv|survival)|t")  # a time if it holds many numbers
_DEATH, _FOLLOW_UP = re.compile(r"death"), re.compile(r"follow|\bfu\b|last")
_EVENT = re.compile(
    rf"event|vital|\b(dead|death|died|deceased|alive|cens(or\w*)?)\b|^(fustat|status|(e )?{_ENDPOINT})$"
)
_STATUS_OF_SURVIVAL = re.compile(rf"(surv\w*|\b{_ENDPOINT}) status")
# Columns in which 1 or yes means that the event happened, and words that turn that around.
_ONE_IS_EVENT = re.compile(rf"event|dead|death|died|deceased|{_SETBACK}|^(fustat|status)$|^(e )?{_ENDPOINT}\b")
_REVERSING = re.compile(r"cens|alive|living|free|vital|\bno[nt]?\b")
_WORDS = dict.fromkeys(("dead", "deceased", "died", "death", "event", "relapse", "recurred/progressed"), True)
_WORDS |= dict.fromkeys(("progression", "progressed", "recurred", "relapsed"), True)
_WORDS |= dict.fromkeys(("alive", "living", "censored", "no event", "no death", "no relapse", "diseasefree"), False)
_DAYS = {"day": 1.0, "week": 7.0, "month": 30.4375, "year": 365.25}
_FLAGS = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}


@dataclass(frozen=True)
class FollowUp:
    time: Floats  # NaN for a sample that cannot be used
    event: Bools
    time_name: str
    reading: str  # how the columns were understood
    columns: list[str]  # of the time, one or two, and then of the event
    negative: Bools  # the samples whose time is below zero


def evident_columns(fields: Mapping[str, Sequence[str]]) -> tuple[list[str], list[str]]:
    """The columns that are evidently times of follow-up, and those that evidently say how it ended."""
    words = {name: _described(name, cells) for name, cells in fields.items()}
    times = [name for name in _time_columns(words) if len({_code(cell) for cell in fields[name]}) > 3]
    events = []
    for name in _event_columns(words):
        codes = {_code(cell).split(":")[-1].strip() for cell in fields[name]} - {""}
        # A bare "status" may also be tumour or normal.
        if words[name] != "status" or all(code in _WORDS or code in _FLAGS or code.isdigit() for code in codes):
            events.append(name)
    return times, events


def names_an_outcome(name: str) -> bool:
    """As pfs_days and vital_status do, and time_since_diagnosis and status do not."""
    words = _words(name)
    says_endpoint = re.search(rf"\b{_ENDPOINT}\b", words) and (_DURATION.search(words) or _EVENT.search(words))
    return bool(says_endpoint or _STATUS_OF_SURVIVAL.search(words) or re.search(r"vital status|to death", words))


def days_in_unit(time_name: str) -> float | None:
    """Where the column's name says its unit."""
    return next((days for unit, days in _DAYS.items() if unit in time_name.casefold()), None)


def read_followup(table: pd.DataFrame, time: list[str], event: str | None, event_values: list[str]) -> FollowUp:
    table = table.rename(columns=str)
    words = {name: _described(name, cells) for name, cells in table.items()}
    times = [_column(table, name) for name in time] or _of_endpoint(_time_columns(words), event or "")
    if not times:
        raise MetafsError("No column is evidently a survival time; name the columns with time= and event=.")
    if len(times) > 1:
        times = _death_then_follow_up(times, words, named=bool(time))
    event = _column(table, event) if event else _event_column(words, times)
    codes = np.array([_code(value) for value in table[event]])
    clocks = [_numbers(table[name], name) for name in times]
    meant = _event_codes(codes, event, words[event], event_values, clocks[0] if len(clocks) == 2 else None)
    happened = np.isin(codes, meant)
    elapsed = np.where(happened, clocks[0], clocks[-1])
    elapsed[(codes == "") | np.isinf(elapsed)] = np.nan
    for kind, rows in (("censored", ~happened & (codes != "")), ("event", happened)):
        if rows.any() and np.isnan(elapsed[rows]).mean() > 0.8:
            raise MetafsError(
                f"Almost no {kind} sample has a time in {listing(times)}. Check event_value=, and give time split "
                "over two columns as time=DEATH_COLUMN,FOLLOW_UP_COLUMN."
            )
    source = times[0] if len(times) == 1 else f"{times[0]} after an event, else {times[1]}"
    censored = sorted(set(codes.tolist()) - {"", *meant})
    reading = f"Time is {source}. In {event}, {listing(meant)} is the event"
    reading += f" and {listing(censored, 5)} is censored." if censored else "."
    negative = elapsed < 0
    elapsed[negative] = np.nan
    return FollowUp(elapsed, happened, " / ".join(times), reading, [*times, event], negative)


def _words(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", " ", name.casefold()).strip()


def _described(name: str, cells: Iterable[object]) -> str:
    """The words of a column's name, and those that its cells show to be missing from it."""
    words, codes = _words(name), {_code(cell) for cell in set(cells)} - {""}
    if _BARE_TIME.fullmatch(words) and len(codes) > 10 and all(re.fullmatch(r"-?[\d.,]+", code) for code in codes):
        return f"{words} survival time"
    says_dead_and_alive = {_WORDS.get(code) for code in codes} == {True, False} and codes & {"alive", "living"}
    return f"{words} vital" if says_dead_and_alive and not _EVENT.search(words) else words


def _time_columns(words: dict[str, str]) -> list[str]:
    return [name for name, text in words.items() if _DURATION.search(text) and _OF_SURVIVAL.search(text)]


def _event_columns(words: dict[str, str]) -> list[str]:
    timeless = {name: text for name, text in words.items() if not _DURATION.search(text)}
    found = [name for name, text in timeless.items() if _EVENT.search(text) or _STATUS_OF_SURVIVAL.search(text)]
    # "relapse" is an event beside time_to_relapse or rfs_months, and otherwise a class.
    timed = {endpoint for name in _time_columns(words) for endpoint in _endpoints(words[name])} - {"os"}
    setbacks = [name for name, text in timeless.items() if name not in found and re.search(_SETBACK, text)]
    return found + [name for name in setbacks if timed & _endpoints(words[name]) or (timed and not found)]


def _endpoints(words: str) -> set[str]:
    return {*re.findall(rf"\b{_ENDPOINT}\b", words), *re.findall(_SETBACK, words)}


def _of_endpoint(names: list[str], partner: str) -> list[str]:
    """Those that speak of the partner column's endpoint, as os_event does of os_months; failing any, all."""
    return [name for name in names if _endpoints(_words(name)) & _endpoints(_words(partner))] or names


def _column(table: pd.DataFrame, name: str) -> str:
    place = positions([name], list(table))[0]
    if place == ABSENT:
        raise unknown("column", name, list(table))
    return str(table.columns[place])


def _death_then_follow_up(times: list[str], words: dict[str, str], named: bool) -> list[str]:
    for first, second in (times[:2], times[1::-1]):
        if len(times) == 2 and _DEATH.search(words[first]) and _FOLLOW_UP.search(words[second]):
            return [first, second]
    if named and len(times) == 2:
        return times
    raise MetafsError(
        f"Several columns could be the survival time ({listing(times)}); name one with time=COLUMN, or two with "
        "time=DEATH_COLUMN,FOLLOW_UP_COLUMN."
    )


def _event_column(words: dict[str, str], times: list[str]) -> str:
    time = words[times[0]]
    found = _of_endpoint([name for name in _event_columns(words) if name not in times], time)
    if len(found) != 1:
        among = listing(found or list(words))
        raise MetafsError(f"Which column says whether the event happened? Name it with event=COLUMN ({among}).")
    if len(set(re.findall(rf"\b{_ENDPOINT}\b", f"{time} {words[found[0]]}"))) > 1:
        raise MetafsError(f"The time and {found[0]} are of different endpoints. Name both with time= and event=.")
    return found[0]


def _code(value: object) -> str:
    """A cell as lower-case text, with 1.0 as 1 and every spelling of a missing value as ""."""
    text = "" if pd.isna(value) else str(value).strip().strip("[]'").casefold()
    return "" if is_absent_number(text) else re.sub(r"^(\d+)\.0+$", r"\1", text)


def _numbers(column: pd.Series, name: str) -> Floats:
    cells = pd.Series([_code(value) for value in column], dtype=object)
    if cells.str.fullmatch(r"\d*|\d+,\d+").all() and not cells.str.fullmatch(r"\d*|\d+,\d{3}").all():
        cells = cells.str.replace(",", ".")  # decimal commas, where they cannot be thousands separators
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
    wrong = cells[np.isnan(numbers) & (cells != "")]
    if len(wrong):
        raise MetafsError(f"The time column {name} holds '{wrong.iloc[0]}', which is not a number.")
    return numbers


def _event_codes(codes: np.ndarray, name: str, words: str, named: list[str], death: Floats | None) -> list[str]:
    present = sorted(set(codes.tolist()) - {""})
    if named:
        for value in named:
            if _code(value) not in present:
                raise unknown(f"value of {name}", value, present)
        return [_code(value) for value in named]
    # cBioPortal writes 1:DECEASED and 0:LIVING.
    meanings = [_WORDS.get(code.split(":")[-1].strip()) for code in present]
    if None in meanings and death is not None and len(present) == 2:
        dated = [np.mean(~np.isnan(death[codes == code])) for code in present]
        meanings = [share > 0 for share in dated] if min(dated) == 0 and max(dated) > 0.5 else meanings
    if None in meanings and _ONE_IS_EVENT.search(words) and not _REVERSING.search(words) and present != ["1"]:
        meanings = [_FLAGS.get(code) for code in present]
    if None in meanings:
        raise MetafsError(
            f"The column {name} holds {listing(present, 8)}. Which of them means that the event happened? "
            "Say so with event_value=VALUE."
        )
    if True not in meanings:
        raise MetafsError(f"The column {name} records no event, so there is no survival to compare.")
    return [code for code, meaning in zip(present, meanings, strict=True) if meaning]
