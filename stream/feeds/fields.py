"""Any other JSON object or table row: fields are found by the `fields` setting, or else by their everyday names."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from .stories import is_withdrawal, to_story

Record = Mapping[str, Any]

# A field's own name comes first, and then these in order.
_SYNONYMS = {
    "id": "storyid articleid guid",
    "headline": "title headlines",
    "body": "text article document content fulltext articlebody articletext bodytext story",
    "language": "lang",
    "status": "pubstatus",
    "tickers": "ticker symbols symbol stocks",
    "topics": "topic",
    "embargoed_until": "embargoed embargo embargountil embargodate embargotime",
    "published_at": "published publisheddate publishdate publicationdate datepublished pubdate date time datetime "
    "timestamp created createdat updated updatedat lastupdated modified datemodified versioncreated",
}
_REFERENCE_NAMES = "summary", "highlights"
_NULL_WORDS = {"null", "none", "nan", "nat", "na", "n/a", "#n/a", "\\n", "-", "false", "no"}
_NULL_WORD_FIELDS = {"id", "version", "kind", "published_at", "embargoed_until", "urgency"}
_MOST_WORDS_IN_A_LABEL = 12
_NOT_IN_A_NAME = re.compile(r"[\s_\-\ufeff]+")
_CLOCK = re.compile(r"\d\d?:\d\d(?![\d:.]* .*\d{4})")
_LIST_ITEM = {"tickers": re.compile(r"""[^\s,;|\[\]'"]+"""), "topics": re.compile(r"[^,;|\[\]]+")}


@functools.lru_cache(4096)
def _plain(name: str) -> str:
    return _NOT_IN_A_NAME.sub("", name.lower())


_NAMES = {field: [_plain(field), *_SYNONYMS.get(field, "").split()] for field in Story.model_fields}
_FIELD_BY_NAME = {name: field for field, names in _NAMES.items() for name in names}


def parse(record: Record, settings: Settings, paths: Mapping[str, str] | None = None) -> Story:
    paths = settings.fields if paths is None else paths
    given = {key: value for key, value in record.items() if not _is_empty(value)}
    values = {}
    for field, keys in keys_by_field(given, paths).items():
        if keys := [key for key in keys if not _stands_for_null(field, given[key])]:
            values[field] = _chosen(field, keys, given, paths)
    for field, path in paths.items():
        if not path:
            values.pop(field, None)
        elif not (_is_empty(value := _at(record, path)) or _stands_for_null(field, value)):
            values[field] = value
    if "body" not in values and not is_withdrawal(values.get("status")):
        _refuse_stray_text(given, values)
    return to_story(settings, **{field: _tidied(field, value) for field, value in values.items()})


def keys_by_field(keys: Iterable[str], paths: Mapping[str, str]) -> dict[str, list[str]]:
    """The keys that could be each field, the likeliest first."""
    mapped = {_plain(path): field for field, path in paths.items() if path}
    found: dict[str, list[tuple[int, str]]] = {}
    for key in keys:
        name = _plain(key[:100])
        if field := mapped.get(name):
            found.setdefault(field, []).append((-1, key))
        elif field := _FIELD_BY_NAME.get(name):
            found.setdefault(field, []).append((_NAMES[field].index(name), key))
    return {field: [key for _, key in sorted(ranked)] for field, ranked in found.items()}


def key_named(keys: Iterable[str], name: str) -> str | None:
    plain = _plain(name)
    return next((key for key in keys if _plain(key[:100]) == plain), None)


def has_text(record: Record) -> bool:
    """What has text must never pass for a control message."""
    named = keys_by_field(record, {}).keys() & {"headline", "body"}
    return bool(named) or any(isinstance(value, str) and _holds_text(value) for value in record.values())


def reference_summaries(record: Record) -> tuple[str, ...]:
    """Each is a text or a list of sentences."""
    several = _at(record, "summaries")
    first = next(filter(None, (_at(record, name) for name in _REFERENCE_NAMES)), "")
    parts = [one if isinstance(one, list) else [one] for one in (several if isinstance(several, list) else [first])]
    texts = ("\n".join(sentence for sentence in sentences if isinstance(sentence, str)).strip() for sentences in parts)
    return tuple(filter(None, texts))


def _is_empty(value: Any) -> bool:
    # pandas writes a missing value as NaN, which alone differs from itself.
    return value is None or value != value or value == [] or (isinstance(value, str) and not value.strip())


def _stands_for_null(field: str, value: Any) -> bool:
    return field in _NULL_WORD_FIELDS and str(value).strip().lower() in _NULL_WORDS


def _chosen(field: str, keys: list[str], record: Record, paths: Mapping[str, str]) -> Any:
    first, values = keys[0], [record[key] for key in keys]
    if field in keys or paths.get(field) in keys:
        return record[field if field in keys else paths[field]]
    for other in keys[1:]:
        if _plain(other) == _plain(first) and record[other] != record[first]:
            raise Rejected("invalid", f"{first!r} and {other!r} could both be its {field}: give --field {field}=NAME")
    if field == "published_at":
        return _with_clocks_joined(values)
    # Of `article` and `content`, one may be only a number or a teaser.
    return max(values, key=lambda value: len(str(value))) if field == "body" and _plain(first) != field else values[0]


def _with_clocks_joined(times: list[Any]) -> list[Any]:
    """A date and a time of day may have a column each."""
    clocks = [time for time in times if isinstance(time, str) and _CLOCK.match(time.strip())]
    days = [time for time in times if time not in clocks]
    return [f"{days[0]} {clocks[0]}", *days[1:]] if len(clocks) == 1 and days and ":" not in str(days[0]) else times


def _at(value: Any, path: str) -> Any:
    """Follows a dotted path. In a list, a number picks one item and a name is looked up in each."""
    step, _, rest = path.partition(".")
    if isinstance(value, list):
        if not step.isdecimal():
            return [found for item in value if (found := _at(item, path)) is not None]
        found = value[int(step)] if int(step) < len(value) else None
    elif isinstance(value, dict):
        if (found := _lookup(value, path)) is not None:  # A column's name may have dots of its own.
            return found
        found = _lookup(value, step) if rest else None
    else:
        return None
    return _at(found, rest) if rest else found


def _lookup(record: Record, name: str) -> Any:
    return record[name] if name in record else record.get(key_named(record, name) or name)


def _refuse_stray_text(record: Record, values: Record) -> None:
    """Taken for a flash, such a story would lose its text."""
    for key, value in sorted(record.items()):
        if value is not values.get("headline") and _holds_text(value):
            name = key[:40] + (".NAME" if isinstance(value, dict) else "")
            raise Rejected("invalid", f"it has no body, but {key[:40]!r} holds text: give --field body={name}")


def _holds_text(value: Any) -> bool:
    if isinstance(value, str):
        return len(value.split(maxsplit=_MOST_WORDS_IN_A_LABEL)) > _MOST_WORDS_IN_A_LABEL
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return any(map(_holds_text, inner))


def _tidied(field: str, value: Any) -> Any:
    if field == "body" and isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n\n".join(value)
    if field in _LIST_ITEM:
        if isinstance(value, str):
            return [label for found in _LIST_ITEM[field].findall(value) if (label := found.strip(" '\""))]
        return [_name_of(item) for item in value] if isinstance(value, list) else [_name_of(value)]
    if field == "source":
        return _name_of(value)
    if field == "schema_version" and value == "1":
        return 1
    return value.strip().lower() if field == "kind" and isinstance(value, str) else value


def _name_of(value: Any) -> Any:
    return value.get("symbol") or value.get("name") if isinstance(value, dict) else value
