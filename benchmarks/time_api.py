"""Print the seconds that one call of rigtool's API takes. Run in a job's folder."""

import importlib
import sys
import time
from pathlib import Path


def main(function: str) -> None:
    models = sorted(Path("models").resolve().glob("*.glb"))
    manifests = sorted(Path("rigs").resolve().glob("*.rig.toml"))
    out = Path("out").resolve()
    arguments: dict[str, tuple[object, ...]] = {
        "bake": (models, out),
        "fix": (models, out),
        "build": (manifests,),
        "check": (manifests,),
        "inspect": (models[0],),
    }
    call = getattr(importlib.import_module("rigtool"), function)

    # A first call pays for the lazy imports; what it wrote goes, so the second does all the work.
    given = set(Path().rglob("*"))
    call(*arguments[function])
    for path in set(Path().rglob("*")) - given:
        if path.is_file():
            path.unlink()

    start = time.perf_counter()
    call(*arguments[function])
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
