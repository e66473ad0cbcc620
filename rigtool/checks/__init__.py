"""The rules of `rigtool check`. `docs/checks.md` has a line for each."""
