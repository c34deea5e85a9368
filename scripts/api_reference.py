"""Write docs/api.md from the docstrings: `python scripts/api_reference.py`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MODULES = ("metafs", "metafs.api", "metafs.testing")
RESULT_PARTS = (
    ("metafs.results.panel", "Panel"),
    ("metafs.results.heldout", "HeldOut"),
    ("metafs.task.measure", "Measure"),
)
_WIDTH = 116
_OPENING = """# API reference

`python scripts/api_reference.py` writes this page from the docstrings. [From Python](python.md) and
[Plugins](plugins.md) have examples.

<!-- fmt: off -->"""


def reference() -> str:
    parts = [_OPENING]
    for module in map(import_module, MODULES):
        parts += [f"## `{module.__name__}`", inspect.getdoc(module)]
        for name in module.__all__:
            parts += _entry(module, name)
    parts.append("## Parts of a `Result`")
    for home, name in RESULT_PARTS:
        parts += _entry(import_module(home), name)
    return "\n\n".join(part for part in parts if part) + "\n"


def _entry(module: ModuleType, name: str) -> Iterator[str | None]:
    """Only our own classes and functions have an entry."""
    value = getattr(module, name)
    if not (inspect.isclass(value) or inspect.isfunction(value)) or not value.__module__.startswith("metafs"):
        return
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    yield f"### `{name}`"
    if isinstance(node, ast.FunctionDef):
        yield _code([_signature(name, node)])
        yield _description(node)
    elif isinstance(node, ast.ClassDef):
        yield from _class_entry(node)


def _class_entry(node: ast.ClassDef) -> Iterator[str | None]:
    methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
    fields = [ast.unparse(member) for member in node.body if isinstance(member, ast.AnnAssign)]
    lines = [_signature(node.name, method) for method in methods if method.name == "__init__"]
    lines += [field for field in fields if not field.startswith("_")]
    yield _description(node)
    if lines:
        yield _code(lines)
    yield "\n".join(_member(method) for method in methods if not method.name.startswith("_"))


def _description(node: ast.FunctionDef | ast.ClassDef) -> str:
    """The docstring, with its indented `name: meaning` lines as a list."""
    text = re.sub(r"\n {8}", " ", ast.get_docstring(node) or "")
    return re.sub(r"^    ([*\w]+):", r"- `\1`:", text, flags=re.MULTILINE)


def _member(method: ast.FunctionDef) -> str:
    is_property = any(ast.unparse(decorator).endswith("property") for decorator in method.decorator_list)
    if is_property and method.returns:
        heading = f"{method.name}: {ast.unparse(method.returns)}"
    else:
        heading = _signature(method.name, method)
    summary = " ".join((ast.get_docstring(method) or "").split())
    return f"- `{heading}`" + (f"\n{textwrap.indent(textwrap.fill(summary, _WIDTH), '  ')}" if summary else "")


def _signature(name: str, function: ast.FunctionDef) -> str:
    """As it stands in the source, where type aliases keep their names."""
    arguments = ast.unparse(function.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    returns = f" -> {ast.unparse(function.returns)}" if function.returns and function.name != "__init__" else ""
    return f"{name}({arguments}){returns}"


def _code(lines: list[str]) -> str:
    return "\n".join(["```python", *(textwrap.fill(line, _WIDTH, subsequent_indent="    ") for line in lines), "```"])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
