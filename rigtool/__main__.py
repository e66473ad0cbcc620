"""`python -m rigtool`."""

from rigtool.cli import run

if __name__ == "__main__":
    run()
