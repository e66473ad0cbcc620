"""Print the seconds that rigtool takes to save and rebuild a dragged hurtbox, asked as the editor
plugin asks. It fails if the model is written again, since Godot would then import it."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def main(rigtool: str, folder: str) -> None:
    [manifest] = map(str, Path(folder).resolve().glob("*.rig.toml"))
    command = [rigtool, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(**request: object) -> Any:
            assert server.stdin and server.stdout
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            answer = json.loads(server.stdout.read(int(server.stdout.readline())))
            if answer["error"]:
                sys.exit(answer["error"])
            return answer["report"]

        assert server.stdout and server.stdout.readline()  # its greeting
        version = ask(type="Run", arguments=["values", manifest, "--json"])["version"]
        ask(type="HeadStart", about=manifest)  # while the user picks a shape and drags it

        offset = [round(random.uniform(-0.1, 0.1), 3) for _ in range(3)]
        edits = json.dumps([{"op": "set", "key": "hurtboxes[0].offset", "value": offset}])
        options = ["--edits", "-", "--build", "--if-version", version, "--json"]
        start = time.perf_counter()
        report = ask(type="Run", arguments=["edit", manifest, *options], input=edits)
        seconds = time.perf_counter() - start
    suffixes = {Path(file).suffix for file in report["build"]["written"]}
    if ".bin" not in suffixes or suffixes & {".glb", ".import"}:
        sys.exit(f"it should write the bake and not the model, but wrote {sorted(suffixes)}")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
