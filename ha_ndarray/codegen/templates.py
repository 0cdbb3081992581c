"""Finds and fills the `.cl` templates."""

import re
from functools import cache
from pathlib import Path
from textwrap import indent

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package, a checkout beside it.
FOLDER = _PACKAGE / "kernels" if (_PACKAGE / "kernels").is_dir() else _PACKAGE.parent / "kernels"

_DESCRIPTION = re.compile(r"\A(?://.*\n)+\n")
_PLACEHOLDER = re.compile(r"^( *)\$(\w+)\n|\$(\w+)|\$\{(\w+)\}", re.MULTILINE)


@cache
def read(name: str) -> str:
    """A template, without the comment that describes it."""
    return _DESCRIPTION.sub("", (FOLDER / f"{name}.cl").read_text(encoding="utf-8"))


def fill(template: str, /, **values: object) -> str:
    """Replace each `$key` of `values`; one that stands alone on its line takes a block of any length."""

    def replacement(match: re.Match[str]) -> str:
        margin, block, *inline = match.groups()
        key = block or inline[0] or inline[1]
        if key not in values:
            return match[0]
        text = str(values[key])
        return (indent(text.rstrip("\n"), margin) + "\n" if text else "") if block else text

    return _PLACEHOLDER.sub(replacement, read(template))
