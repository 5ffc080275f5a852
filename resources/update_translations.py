"""Bring each .po catalogue in line with the messages in the source, and compile it to the .mo that the product reads.

Run it after changing a message or a translation: python resources/update_translations.py
"""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from cropyield_desktop.plugin_host.discovery import built_in_models

TRANSLATIONS = Path(__file__).resolve().parent / "translations"
_SOURCE = Path(__file__).resolve().parent.parent / "cropyield_desktop"
# Which arguments of each function are messages.
_KEYWORDS = {"_": (1,), "ngettext": (1, 2)}
_LINE_WIDTH = 120


def messages_in_source() -> Catalog:
    """Every message, with the files that use it, and the built-in models' summaries."""
    template = Catalog()
    for file, _line, text, comments, _context in extract_from_dir(
        _SOURCE, keywords=_KEYWORDS, comment_tags=["Translators:"], strip_comment_tags=True
    ):
        template.add(text, locations=[(Path(file).as_posix(), 0)], auto_comments=comments)
    for model in built_in_models().values():
        template.add(model.summary, auto_comments=[f"The summary of the model {model.name}."])
    for message in template:
        # Babel takes "80% range" for the start of a %-format, and Poedit would then refuse the translation.
        message.flags.discard("python-format")
    return template


def read_catalogue(path: Path) -> Catalog:
    """The translations in a .po file."""
    with path.open("rb") as file:
        return read_po(file)


def update(path: Path, template: Catalog) -> list[str]:
    """Update one .po file and its .mo. Returns the messages that have yet to be translated or checked."""
    catalogue = read_catalogue(path)
    catalogue.update(template, update_creation_date=False)
    for message in catalogue:
        message.flags.discard("python-format")
    with path.open("wb") as file:
        # No line numbers, or every change to the code would change the catalogue.
        write_po(file, catalogue, width=_LINE_WIDTH, include_lineno=False, ignore_obsolete=True, sort_by_file=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)
    unfinished = [message for message in catalogue if message.id and (message.fuzzy or not _is_filled(message.string))]
    return [str(message.id) for message in unfinished]


def _is_filled(translation: str | tuple[str, ...] | list[str] | None) -> bool:
    return bool(translation) and all(translation or ())


if __name__ == "__main__":
    for po_file in sorted(TRANSLATIONS.glob("*.po")):
        for text in update(po_file, messages_in_source()):
            print(f"{po_file.name} needs a translation of: {text}")
