"""Turns sections into one self-contained HTML file, with each table and figure also as a file beside it."""

import re
from base64 import b64encode
from functools import partial
from pathlib import Path

import jinja2

from metafs.errors import MetafsError
from metafs.files import write_whole
from metafs.report.blocks import Figure, Page, Table
from metafs.report.fitting import parts
from metafs.report.latex import latex_text

_MEDIA = {"csv": "text/csv;charset=utf-8", "tex": "application/x-tex", "svg": "image/svg+xml"}
_PRINTED_ROOM = 56  # em across A4
_WRITTEN = ".written"


def write_page(path: Path, page: Page) -> None:
    """For `report.html`, the exports and the linked pages go to `report_files/`. The page shows without them."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("metafs.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    folder, exports = path.with_name(f"{path.stem}_files"), _Exports()
    render = partial(templates.get_template("page.html").render, printed=partial(parts, room=_PRINTED_ROOM))
    html = render(page=page, export=exports.add, folder=folder.name)
    exports.files |= page.files
    for name, linked in page.linked.items():
        exports.files[name] = render(page=linked, export=_Exports().add)
    try:
        exports.write(folder)
        write_whole(path, html)
    except OSError as error:
        raise MetafsError(f"Cannot write the report in {path.parent}: {error.strerror}.") from None


class _Exports:
    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.uses: dict[str, int] = {}

    def add(self, block: Table | Figure) -> dict[str, tuple[str, str]]:
        """The block's file name and data URL in each of its formats."""
        if isinstance(block, Figure):
            contents = {"svg": block.svg, "data.csv": block.csv}
        else:
            contents = {"csv": block.csv(), "tex": latex_text(block)}
        stem = "-".join(re.findall(r"[a-z0-9_]+", block.name.lower()))[:100] or block.kind
        uses = self.uses[block.kind + stem] = self.uses.get(block.kind + stem, 0) + 1
        links = {}
        for suffix, content in contents.items():
            if not content:
                continue
            name = f"{stem}.{suffix}" if uses == 1 else f"{stem}.{uses}.{suffix}"
            self.files[name] = content
            kind = suffix.rpartition(".")[2]
            links[kind] = name, f"data:{_MEDIA[kind]};base64,{b64encode(content.encode()).decode()}"
        return links

    def write(self, folder: Path) -> None:
        """Exports of an earlier report go, so that none is stale; any other file in the folder stays."""
        folder.mkdir(parents=True, exist_ok=True)
        record = folder / _WRITTEN
        stale = set(record.read_text().split() if record.exists() else ()) - set(self.files)
        for path in folder.iterdir():
            if path.name in stale:
                path.unlink(missing_ok=True)
        write_whole(record, "\n".join(self.files))
        for name, content in self.files.items():
            write_whole(folder / name, content)
