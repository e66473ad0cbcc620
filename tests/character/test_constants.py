import json

import pytest
from support.dotnet import build_program
from support.tools import run_gdscript

import rigtool
from rigtool.godot.engine import ScratchProject

# Each state, with its constant in GDScript and in C#.
NAMES = {
    "os": ("OS_2", "Os"),
    "IP": ("IP_2", "Ip"),
    "RID": ("RID_2", "Rid"),
    "AABB": ("AABB_2", "Aabb"),
    "tick rate": ("TICK_RATE", "TickRate"),
    "reference equals": ("REFERENCE_EQUALS", "ReferenceEquals_2"),
    "斬り": ("斬り", "斬り"),
    "蹴り2": ("蹴り_2", "蹴り2"),
    "ガード": ("ガード", "ガード"),
    "발차기": ("발차기", "발차기"),
    "бой": ("БОЙ", "Бой"),
    "मुक्का": ("मुक्का", "मुक्का"),
    "épée": ("EPEE", "Epee"),
    "1H": ("STATE_1_H", "State1H"),
    "🔥": ("FIRE", "Fire"),
    "𠮷": ("CJK_UNIFIED_IDEOGRAPH_20_BB_7", "CjkUnifiedIdeograph20Bb7"),
}


@pytest.fixture
def built(manifest):
    def run(names):
        moves = "".join(f"[moves.'{name}']\nclip = 'jab'\nticks = 1\n" for name in names)
        path = manifest(f"constants = ['names.gd', 'Names.cs']\n{moves}")
        rigtool.build(path)
        return path.parent

    return run


def test_constants_parse_in_godot_whatever_the_names(godot, built, tmp_path):
    project = ScratchProject(godot, tmp_path / "game")
    known, _ = run_gdscript(
        project,
        "func run():\n"
        "    var types = range(TYPE_MAX).map(func(type): return type_string(type))\n"
        "    var inherited = ClassDB.class_get_integer_constant_list('RefCounted')\n"
        "    return types + Array(ClassDB.get_class_list()) + Array(inherited)",
    )
    names = [*NAMES, *sorted({name for name in known if name.isupper()} - NAMES.keys()), "ok", "pi"]
    (project.root / "names.gd").write_bytes((built(names) / "names.gd").read_bytes())
    constants, errors = run_gdscript(
        project, "func run():\n    return load('res://names.gd').States.get_script_constant_map()"
    )
    assert errors == ""
    assert set(constants.values()) == {"Idle", *names}
    assert {name: constants[gdscript] for name, (gdscript, _) in NAMES.items()} == {
        name: name for name in NAMES
    }


def test_constants_compile_in_csharp_whatever_the_names(built):
    folder = built(NAMES)
    cases = " && ".join(
        f"HeroConstants.States.{csharp} == {json.dumps(name)}"
        for name, (_, csharp) in NAMES.items()
    )
    main = f"class Uses {{ static int Main() {{ return {cases} ? 0 : 1; }} }}"
    (folder / "Uses.cs").write_text(main, encoding="utf-8")
    assert build_program(folder, folder / "Uses.cs", folder / "Names.cs")().returncode == 0
