"""What is measured. To add a case, add a `Case` to `CASES`; `Job` explains the `$words`."""

from dataclasses import replace

import steps
from brawls import BRAWLS
from csharp_cases import CSHARP_CASES
from editor_cases import EDITOR_CASES
from game_cases import GAME_CASES
from growth_cases import growth_cases
from measure import Job
from retarget_cases import RETARGET_CASES
from targets import (
    Case,
    Target,
    memory_under_times,
    never_imports,
    times_faster,
    under_mb,
    under_seconds,
    under_times,
    writes_only,
)


def on(inputs: str, job: Job) -> Job:
    return replace(job, label=f"{job.label}, {inputs}", inputs=inputs)


def on_all_cores(job: Job) -> Job:
    return replace(job, label=f"{job.label}, a process a core", sharded=True)


def traced(job: Job) -> Job:
    return replace(job, label="imports traced", env={"PYTHONPROFILEIMPORTTIME": "1"}, once=True)


def api(function: str) -> Job:
    command = f"$python -I $here/time_api.py {function}"
    setup = (BUILD.command,) if function == "check" else ()
    return Job(f"rigtool.{function}()", command, setup=setup, self_timed=True)


BAKE = Job("rigtool bake", "$rigtool bake $models --out $out")
FIX = Job("rigtool fix", "$rigtool fix $models --out $out")
BUILD = Job("rigtool build", "$rigtool build rigs")
REBUILD = replace(BUILD, setup=(BUILD.command,), between=())
CHECK = Job("rigtool check", "$rigtool check rigs", setup=(BUILD.command,), between=())
VERIFY = replace(CHECK, label="rigtool verify", command="$rigtool verify rigs --godot $godot")
INSPECT = Job("rigtool inspect", "$rigtool inspect $models")
TIMESCALES = Job("rigtool timescales", "$rigtool timescales $manifests", setup=(BUILD.command,))
FIT = Job("rigtool fit", "$rigtool fit $manifests", setup=(BUILD.command,))
PREVIEW = Job("rigtool preview", "$rigtool preview $manifests", setup=(BUILD.command,))
SHEET = Job("rigtool preview --sheet", f"{PREVIEW.command} --sheet strike", setup=(BUILD.command,))
FRAMES = replace(CHECK, label="rigtool frames", command="$rigtool frames $manifests")
ADD = Job("rigtool add", "$rigtool add $models --out $out")
RELEASED_VERIFY = Job(
    "0.1.0's verify",
    "$released_rigtool verify rigs --godot $godot",
    setup=("$released_rigtool build rigs",),
)
HELP = Job("rigtool --help", "$rigtool --help")
ADD_FBX = Job(
    "rigtool add",
    "$bpy_rigtool add '$corpus/ybot-fbx/Y Bot.fbx' $corpus/ybot-fbx/*.fbx --out rigs",
)
REBUILD_FBX = Job(
    "rigtool build",
    "$bpy_rigtool build rigs",
    setup=(ADD_FBX.command,),
    between=(steps.delete_outputs,),
    env={"BLENDER": "/missing/blender"},
)

_GODOT_BAKE = "$godot --headless --path models --script $here/peers/bake_godot.gd --"
IMPORT = Job("the source", f"{steps.GODOT_IMPORT} models", setup=(steps.models_as_plain_project,))
IMPORT_BUILT = Job(
    "Godot --import",
    f"{steps.GODOT_IMPORT} $out",
    setup=(BUILD.command, steps.built_glbs_as_project),
)
BAKERS = (
    Job("three.js", "node $npm/bake_three.mjs $out $models"),
    Job(
        "Godot, import cached",
        f"{_GODOT_BAKE} imported $out $models",
        setup=(steps.models_as_project, f"{steps.GODOT_IMPORT} models"),
        between=(steps.delete_outputs,),
    ),
    Job(
        "Godot, GLTFDocument",
        f"{_GODOT_BAKE} runtime $out $models",
        setup=(steps.models_as_project,),
    ),
)
GLTF_TRANSFORM = Job("glTF-Transform", "node $npm/strip_gltf_transform.mjs $out $models")
BLENDER = Job("Blender", "$bpy_python $here/peers/strip_blender.py $out $models")

READERS = {
    "GDScript": "$godot --headless --path rigs --script $here/readers/time_reader.gd --",
    "Python": "$python -I $here/readers/time_reader.py",
}


def reader(language: str, mode: str) -> Job:
    """One character's tick: advance, then all its hurtboxes in world space."""
    setup = (BUILD.command, steps.rigs_as_project)
    return Job(language, f"{READERS[language]} {mode}", setup=setup, between=(), self_timed=True)


def without(trick: str) -> Job:
    command = f"$python -I $here/without_trick.py {trick} fix $models --out $out"
    return Job(f"rigtool fix, switched off: {trick}", command)


def _worth_keeping(trick: str) -> Target:
    return times_faster(1.05, "without it", without(trick))


TRICKS = {"one-thread": "two", "kept-memory": "ten", "quick-exit": "two"}
"""Each with the inputs on which it tells."""
SINGLES = ("small", "Knight")
CASES = (
    Case("bake two", "two", BAKE, (times_faster(2, "the fastest peer", *BAKERS),)),
    Case(
        "bake fifty",
        "fifty",
        BAKE,
        (
            times_faster(3, "the fastest peer", *BAKERS),
            times_faster(3, "the fastest peer on all cores", *map(on_all_cores, BAKERS)),
        ),
    ),
    Case(
        "fix two",
        "two",
        FIX,
        (times_faster(2, "glTF-Transform", GLTF_TRANSFORM), times_faster(30, "Blender", BLENDER)),
    ),
    Case(
        "fix fifty",
        "fifty",
        FIX,
        (
            times_faster(2, "glTF-Transform", GLTF_TRANSFORM),
            times_faster(2, "glTF-Transform on all cores", on_all_cores(GLTF_TRANSFORM)),
            times_faster(30, "Blender", replace(BLENDER, once=True)),
        ),
    ),
    Case(
        "build Manki with its kit",
        "Manki",
        BUILD,
        (under_times(1.5, "fix and bake together", FIX, BAKE), under_mb(100)),
    ),
    Case("build fifty, unchanged", "fifty", REBUILD, (under_seconds(0.5),)),
    Case(
        "build fifty, one changed",
        "fifty",
        replace(REBUILD, between=(steps.change_first_model,)),
        (writes_only("c00_"),),
    ),
    Case("verify twenty", "twenty", VERIFY, (times_faster(3, "0.1.0", RELEASED_VERIFY),)),
    Case("help", "none", HELP, (never_imports("numpy", traced(HELP)),)),
    # It takes a twentieth of a quick job, and `np.median` or `np.unique` brings it in.
    *(
        Case(f"imports of {job.short_label}", name, job, (never_imports("numpy.ma", traced(job)),))
        for job, name in ((BAKE, "ten"), (FIX, "two"))
    ),
    # The largest character sets the peak, so one character means the largest of the fifty.
    *(
        Case(
            f"memory of {job.short_label}, fifty",
            "fifty",
            job,
            (memory_under_times(1.25, on("Knight", job)),),
            beside=(on("ten", job),),
        )
        for job in (BAKE, FIX, BUILD)
    ),
    Case("check fifty", "fifty", CHECK, (under_seconds(1),)),
    Case("inspect fifty", "fifty", INSPECT),
    Case("add FBX folder, cold cache", "none", ADD_FBX, (under_seconds(5),)),
    Case("rebuild FBX folder without Blender", "none", REBUILD_FBX),
    *(Case(f"bake {name}", name, BAKE, beside=BAKERS) for name in SINGLES),
    *(Case(f"fix {name}", name, FIX, beside=(GLTF_TRANSFORM,)) for name in SINGLES),
    *(Case(f"fit {name}", name, FIT, (under_seconds(2),)) for name in ("Manki", *SINGLES)),
    *(
        Case(f"{job.short_label} {name}", name, job)
        for job in (BUILD, CHECK, VERIFY, INSPECT, TIMESCALES, PREVIEW)
        for name in SINGLES
    ),
    *(
        Case(f"API {function} {name}", name, api(function))
        for function in ("bake", "fix", "build", "inspect", "check")
        for name in SINGLES
    ),
    *(
        Case(
            f"reader tick, {mode}", "Manki", reader("GDScript", mode), (), (reader("Python", mode),)
        )
        for mode in ("plain", "fading")
    ),
    *GAME_CASES,
    *RETARGET_CASES,
    *EDITOR_CASES,
    Case("add small", "small", ADD),
    Case("add Knight", "Knight", ADD, (under_seconds(2),)),
    *CSHARP_CASES,
    *(
        Case(f"import built {name}", name, IMPORT_BUILT, (times_faster(1, "its source", IMPORT),))
        for name in ("Knight", "ten")
    ),
    *growth_cases((BAKE, FIX, INSPECT, ADD), (BUILD, CHECK, VERIFY, FIT, PREVIEW, SHEET, FRAMES)),
    *(
        Case(f"start-up trick, {trick}", name, without("nothing"), (_worth_keeping(trick),))
        for trick, name in TRICKS.items()
    ),
    *BRAWLS,
)
