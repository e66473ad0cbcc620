# Copy this to .github/workflows/characters.yml in your game's repository.
name: Characters

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Point this at your copy of rigtool: a submodule (set `submodules: true` above), a wheel
      # or a Git URL.
      - run: pip install ./tools/rigtool
      # rigtool's own test files are left out.
      # Findings appear on the pull request's lines. Add --strict to fail on warnings too.
      # In a game with older faults, add --baseline FILE, made once with --write-baseline FILE.
      - run: rigtool check --format github --exclude tools/rigtool
