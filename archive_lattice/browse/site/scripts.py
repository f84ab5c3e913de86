"""The page's ES modules as one plain script, since a browser refuses modules to a page opened from disk.

This is no general bundler. It relies on the page's own style, which Biome keeps regular: modules import only
named values, export only declarations that are never reassigned, form no cycle, and keep each
string on one line.
"""

import posixpath
import re
from collections.abc import Mapping

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?function|const|class) (\w+)", re.MULTILINE)
_TYPE_COMMENT = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)
_INDENT_OR_COMMENT = re.compile(r"^ *(?://.*\n)?", re.MULTILINE)


def linked(entry: str, modules: Mapping[str, str]) -> str:
    """A script that runs the module `entry` after those that it imports, each in a scope of its own.

    `modules` holds the text of each by its path. Comments and indents are left out, to spare visitors.
    """
    wrapped: dict[str, str] = {}

    def add(path: str) -> None:
        def resolve(found: re.Match[str]) -> str:
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
            if imported not in wrapped:
                add(imported)
            return f'const {found[1]} = modules["{imported}"];'

        source = _IMPORT.sub(resolve, _TYPE_COMMENT.sub("", modules[path]))
        exports = ", ".join(name for _, name in _EXPORT.findall(source))
        body = _INDENT_OR_COMMENT.sub("", _EXPORT.sub(r"\1 \2", source))
        wrapped[path] = f'modules["{path}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(entry)
    return "\n".join(['"use strict";\n{\nconst modules = {};', *wrapped.values(), "}\n"])
