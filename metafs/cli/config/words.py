"""Splits `key=value` words and checks their names. It needs no Hydra, so a typing error is answered at once."""

from collections.abc import Iterable

from metafs.errors import MetafsError, unknown
from metafs.jobs.config import SECTIONS, top_level_keys
from metafs.registry import KINDS, registry


def split_words(words: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """The text given for each key of metafs, and the words that are Hydra's own."""
    texts, hydra = {}, []
    for word in words:
        written, equals, text = word.partition("=")
        key = written.lstrip("+")
        if not equals:
            raise MetafsError(f"Expected key=value, not '{word}'. Put quotes around a value that has spaces.")
        if key.startswith(("hydra.", "hydra/")):
            hydra.append(word)
        else:
            texts[key.removesuffix(".name") if key.removesuffix(".name") in (*KINDS, "validation") else key] = text
    for key in texts:
        _check_key(key, texts)
    return texts, hydra


def _check_key(key: str, texts: dict[str, str]) -> None:
    head, dot, _ = key.partition(".")
    if head not in top_level_keys():
        # `ants=20` most likely lacks its group.
        grouped = [name for group in (*KINDS, *SECTIONS) for name in _keys_of(group) if name == f"{group}.{key}"]
        if grouped:
            raise MetafsError(f"Unknown key '{key}'. Did you mean '{grouped[0]}'?")
        raise unknown("key", key, top_level_keys())
    if key in KINDS and texts[key].isidentifier():
        registry().find(key, texts[key])
    elif (dot or key == "preprocess") and key not in _keys_of(head):
        named = texts.get(head, "")
        if head in KINDS and named.isidentifier():
            registry().find(head, named)
        raise unknown("key", key, _keys_of(head, named) or [head])


def _keys_of(group: str, plugin: str = "") -> list[str]:
    """The parameters of a section, of the named plugin, or else of all plugins of a kind."""
    entries = registry().entries.get(group, {})
    owners = [entry.plugin for name in ([plugin] if plugin in entries else entries) for entry in entries[name]]
    fields = [SECTIONS[group].fields()] if group in SECTIONS else [owner.fields() for owner in owners]
    return list(dict.fromkeys(f"{group}.{name}" for names in fields for name in names if name != "name"))
