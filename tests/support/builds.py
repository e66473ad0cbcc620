"""Building a manifest, and asking what came of it."""

import subprocess
import sys

import rigtool
from rigtool.manifest.load import load_project

_KILLED = """
import os, sys, rigtool
left, move = iter(range(int(sys.argv[2]))), os.replace
os.replace = lambda *paths: os._exit(9) if next(left, None) is None else move(*paths)
rigtool.build(sys.argv[1])
"""


def build_character(manifest):
    rigtool.build(manifest)
    return rigtool.BakedCharacter(load_project(manifest).json)


def kill_build(manifest, files_done):
    """Build it in a process that dies once that many files are in place."""
    ended = subprocess.run([sys.executable, "-c", _KILLED, manifest, str(files_done)])
    assert ended.returncode == 9


def findings_of(path, rule):
    return [each for each in rigtool.check(path).findings if each.rule == rule]


def error_rules(path):
    return {each.rule for each in rigtool.check(path).findings if each.severity == "error"}
