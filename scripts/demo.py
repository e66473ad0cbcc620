"""Install rigtool into `.venv`, and build the demo fighter into `demo/` with a page to scrub."""

from environment import REPO, python_with, run

if __name__ == "__main__":
    python = python_with(REPO / ".venv", "--editable", ".")
    for command in ("build", "preview"):
        run(python, "-m", "rigtool", command, "fixtures/fighter.rig.toml")
    print(f"The `rigtool` command is in {python.parent}")
