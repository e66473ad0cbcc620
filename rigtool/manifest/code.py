"""The string literals and comments of a game's source files, in whatever language."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from rigtool.files import read_text

STRING_LITERAL = r""""(?:\\.|[^"\\\n])*"|(?<![\w'])'(?:\\.|[^'\\\n])*'|(?<=\br)'[^'\n]*'"""
_SLASHES, _HASH = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)", r"#[^\n]*"
_COMMENTS = {
    _SLASHES: ".cs .c .cc .cpp .h .hpp .rs .go .java .kt .swift .js .ts .json .jsonc .json5",
    _HASH: ".gd .py .toml .yaml .yml",
    r";[^\n]*": ".tscn .tres .cfg .ini",
    r"--\[\[[\s\S]*?(?:\]\]|\Z)|--[^\n]*": ".lua",
    r"<!--[\s\S]*?(?:-->|\Z)": ".xml",
}
COMMENT_BY_SUFFIX = {each: comment for comment, of in _COMMENTS.items() for each in of.split()}
_LONG_STRING = r'"""[\s\S]*?"""|@"(?:""|[^"])*"'
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|(.))")


def read_code(path: Path) -> str:
    """A file's text, with its comments blanked out."""
    return without_comments(read_text(path), path)


def without_comments(text: str, path: Path) -> str:
    """Every line keeps its number."""
    if (comment := COMMENT_BY_SUFFIX.get(path.suffix.lower())) is None:
        return text
    return _strings_and(comment).sub(lambda m: "\n" * m[1].count("\n") if m[1] else m[0], text)


def string_value(literal: str) -> str:
    """What a literal stands for, without its quotes and escapes."""
    text = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else m[2], literal[1:-1])
    with suppress(UnicodeError):  # JSON spells an emoji as two escapes
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    return text


@cache
def _strings_and(comment: str) -> re.Pattern[str]:
    """Strings are matched too, so that the `//` of `res://` starts no comment."""
    return re.compile(f"(?=[\"'@/#;<-])(?:{_LONG_STRING}|{STRING_LITERAL}|({comment}))")
