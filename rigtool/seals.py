"""Files that vouch for themselves: each holds a hash of the rest of it, which any edit breaks."""

import codecs
import re
from pathlib import Path

BLANK_SEAL = "rigtool seal " + "0" * 16
_SEAL = re.compile(rb"rigtool seal ([0-9a-f]{16})")
_TEXT_SUFFIXES = (".gltf", ".tscn", ".tres", ".json", ".toml", ".gd", ".cs", ".py", ".cfg", ".html")
_COMMENTS = {".cs": "//", ".gd": "#", ".py": "#", ".cfg": ";"}
_PNG_HEADER_BYTES = 33
_PNG_CHECKSUM_BYTES = 4
# The scripts that 0.1.0 copied out have no seal, so they are known by their hashes.
_UNSEALED_SCRIPTS = """
    014eb6d792c4440b 1ca2160476da5a74 2e8514c644490adf 3289c4ff566ad531 43774515d5d0ed99
    4618c9a261f547d0 4d8de7afc4247b2e 51dd049bb37e1557 5f9468b637202e41 68865dec353e0dfa
    68d5ecb70073582b 6d5b71c699193e16 75dadb4160cb5ddd 825e10f3c8ff8f32 83896d50f2c62da0
    8934f4fc3cd97f74 9466ccfd37dee0d4 95333cbe3baf1569 9ea4e7b8798da2bc a0b8ceb1a56b82c5
    a4c6546f97419f57 bbf6c275c1d6e420 c474e2b37581daa8 d07a97a876d8c91b ddaa715dabf6bbab
    de2543fd5f3fd9ca e4503ffec6c1b175 ef923d9a95884841
"""


def as_committed(path: Path, data: bytes) -> bytes:
    """Text without what git and editors add: carriage returns and a byte-order mark."""
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        return data
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data  # one byte is found quicker


def is_sealed(path: Path, data: bytes) -> bool:
    """Whether these bytes are just as rigtool wrote them."""
    data = as_committed(path, data)
    if seal := _SEAL.search(data):
        return seal[1] == _hash_around(path, data, seal)
    return path.suffix in _COMMENTS and _hash(data) in _UNSEALED_SCRIPTS.split()


def filled(path: Path, data: bytes) -> bytes:
    """`data`, which holds `BLANK_SEAL`, with the hash filled in."""
    data = as_committed(path, data)
    seal = _SEAL.search(data)
    assert seal is not None
    whole = memoryview(data)  # a model is too large to copy over and over
    return b"".join([whole[: seal.start(1)], _hash_around(path, data, seal), whole[seal.end(1) :]])


def sealed_script(path: Path, source: bytes) -> bytes:
    mark = f"{_COMMENTS[path.suffix]} Copied by rigtool. Updated unless edited: {BLANK_SEAL}\n"
    return filled(path, mark.encode() + source)


def sealed_page(path: Path, page: bytes) -> bytes:
    return filled(path, page.replace(b"\n", f"\n<!-- {BLANK_SEAL} -->\n".encode(), 1))


def sealed_png(path: Path, png: bytes) -> bytes:
    import zlib

    header, rest = png[:_PNG_HEADER_BYTES], png[_PNG_HEADER_BYTES:]
    text = f"Comment\0{BLANK_SEAL}".encode()
    header += len(text).to_bytes(4, "big")
    whole = filled(path, header + b"tEXt" + text + bytes(_PNG_CHECKSUM_BYTES) + rest)
    chunk = whole[len(header) : len(header) + len(b"tEXt" + text)]
    return header + chunk + zlib.crc32(chunk).to_bytes(_PNG_CHECKSUM_BYTES, "big") + rest


def with_blank_seal(generator: object) -> str:
    """A glTF's `asset.generator` with room for a seal, in place of any that it had."""
    maker = re.sub(f"(; )?{_SEAL.pattern.decode()}", "", str(generator or ""))
    return f"{maker}; {BLANK_SEAL}" if maker else BLANK_SEAL


def _hash_around(path: Path, data: bytes, seal: re.Match[bytes]) -> bytes:
    # In a PNG, a checksum that covers the seal comes next.
    end = seal.end(1) + (_PNG_CHECKSUM_BYTES if path.suffix.lower() == ".png" else 0)
    whole = memoryview(data)
    return _hash(whole[: seal.start(1)], whole[end:]).encode()


def _hash(*parts: bytes | memoryview) -> str:
    import hashlib  # which is slow to load, and `bake` needs none

    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]
