"""Unpack Godot 4 from Debian's `forky` suite into a folder, leaving the system untouched.

Debian 12 and 13 carry only Godot 3. Usage: python scripts/get_godot.py FOLDER
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SUITE = "forky"
# The editor's tests draw with Mesa's software renderer.
PACKAGES = ("godot", "libgl1", "libglx-mesa0", "libgl1-mesa-dri")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def debian_mirror() -> str:
    """The mirror that this machine's own apt set-up uses for Debian's main archive."""
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    uris = subprocess.run(query, check=True, capture_output=True, text=True).stdout.split()
    for uri in uris:
        if uri.rstrip("/").endswith("/debian"):
            return uri
    sys.exit("apt has no Debian mirror here. Install Godot 4 yourself and set GODOT to its path.")


def download_packages(work: Path) -> list[Path]:
    """Fetch Godot and all it depends on; the empty status file makes apt assume nothing."""
    for folder in ("lists/partial", "cache/archives/partial", "parts"):
        (work / folder).mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text(
        f"deb [signed-by={KEYRING}] {debian_mirror()} {SUITE} main\n", encoding="utf-8"
    )
    private = {
        "Dir::Etc::SourceList": "sources.list",
        "Dir::Etc::SourceParts": "parts",
        "Dir::State::Lists": "lists",
        "Dir::State::status": "status",
        "Dir::Cache": "cache",
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={work / name}" for key, name in private.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "-y", "-d", "--no-install-recommends", *PACKAGES], check=True)
    return sorted((work / "cache/archives").glob("*.deb"))


def install(folder: Path) -> Path:
    """Return a launcher for Godot in `folder`, downloading it if it isn't there yet."""
    launcher = folder / "godot"
    root = folder / "root"
    if launcher.exists() and all((root / "usr/share/doc" / name).exists() for name in PACKAGES):
        return launcher
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        Path(work).chmod(0o755)  # apt downloads as its own unprivileged user
        for package in download_packages(Path(work)):
            subprocess.run(["dpkg-deb", "-x", package, root], check=True)
    loader = next(root.glob("usr/lib/*-linux-gnu*/ld-linux*"))
    libraries = f"{loader.parent}:{loader.parent / 'pulseaudio'}"
    command = shlex.join([str(loader), "--library-path", libraries, str(root / "usr/bin/godot")])
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    launcher.chmod(0o755)
    return launcher


if __name__ == "__main__":
    print(install(Path(sys.argv[1]).resolve()))
