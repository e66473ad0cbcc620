"""What a plain `add` makes of each corpus character, against clip_labels.toml."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from support.tools import require_bpy

import rigtool
from rigtool.character.prepare import prepare
from rigtool.jobs.drafting import study
from rigtool.manifest.draft import draft_manifest
from rigtool.manifest.load import Project, load_project, parse_manifest
from rigtool.rig.anatomy import find_roles, match_bone
from rigtool.rig.clip_names import clips_by_name
from rigtool.sources import Sources

LABELS = tomllib.loads((Path(__file__).parent / "clip_labels.toml").read_text(encoding="utf-8"))
LIMBS = {"Head": "Head", "Neck": "Head"} | {
    side + part: side + limb
    for side in ("Left", "Right")
    for limb, parts in (("Hand", ("Hand", "ForeArm", "Arm")), ("Foot", ("Foot", "Leg", "UpLeg")))
    for part in parts
}


class Added:
    """Adds a character the first time that it is asked for."""

    def __init__(self, corpus, folder):
        self.corpus, self.folder, self.done = corpus, folder, {}

    def __call__(self, name):
        if name not in self.done:
            source, *clip_files = (self.corpus / file for file in LABELS[name]["files"])
            if source.suffix == ".fbx":
                require_bpy()
            report = rigtool.add(source, clip_files, out=self.folder / name, name="hero")
            self.done[name] = load_project(report.manifest)
        return self.done[name]

    def baked(self, name):
        return rigtool.BakedCharacter(self(name).json)


@pytest.fixture(scope="module")
def added(corpus, tmp_path_factory):
    return Added(corpus, tmp_path_factory.mktemp("added"))


def entries(label, manifest, model, names):
    """(kind, clip, whether it is right). `names` are the clips' own, whatever `model` says."""
    own = {drafted: names[index] for drafted, index in clips_by_name(model.clips).items()}
    states = {own[s.clip]: s for s in manifest.states.values() if s.clip}
    moves = {own[move.clip]: move for move in manifest.moves.values()}

    def has(key, clip):
        return any(fnmatchcase(clip, pattern) for pattern in label.get(key, []))

    for role in ("idle", "walk", "run"):
        state = manifest.states.get(role.capitalize())
        yield "main", role, has(role, own[state.clip]) if state else role not in label
    for clip in names:
        state = states.get(clip)
        if not has("either", clip):
            yield "loops", clip, bool(state and state.loop) == has("loops", clip)
        is_death = bool(state and state.role == "death")
        if is_death or has("deaths", clip):
            yield "deaths", clip, is_death == has("deaths", clip)
    limb_of = {node: LIMBS[role] for role, node in find_roles(model).items() if role in LIMBS}
    for clip, limbs in label.get("strikes", {}).items():
        found = None
        for hit in moves[clip].hits if clip in moves else ():
            [node] = match_bone(model, hit.bone or manifest.props[hit.prop].mesh)
            found = next((limb_of[n] for n in model.skeleton.lineage(node) if n in limb_of), None)
        yield "strikes", clip, found in limbs


@pytest.fixture(scope="module")
def scores(added):
    """For drafts with the clips' names and without, each character's entries."""
    found = {"named": {}, "unnamed": {}}
    for name, label in LABELS.items():
        project = added(name)
        unedited = replace(project.manifest, clips={})
        prepared = prepare(Project(project.path, unedited), Sources())
        model = prepared.model
        names = [clip.name for clip in model.clips]
        found["named"][name] = [*entries(label, project.manifest, model, names)]
        for index, clip in enumerate(model.clips):
            clip.name = f"Take {index + 1:03}"
        text, _ = draft_manifest(study(prepared), {"name": "hero", "source": "x"}, None, 60)
        found["unnamed"][name] = [*entries(label, parse_manifest(text, project.path), model, names)]
    return found


@pytest.mark.parametrize(("names", "least"), [("named", 0.95), ("unnamed", 0.85)])
@pytest.mark.parametrize("held_out", [False, True])
def test_the_draft_agrees_with_the_labels(scores, names, least, held_out):
    chosen = [name for name in LABELS if LABELS[name].get("held_out", False) == held_out]
    rows = [(name, *entry) for name in chosen for entry in scores[names][name]]
    wrong = [row[:3] for row in rows if not row[3]]
    kinds = {k: [row[3] for row in rows if row[1] == k] for k in dict.fromkeys(r[1] for r in rows)}
    by_kind = ", ".join(f"{kind} {sum(own)}/{len(own)}" for kind, own in kinds.items())
    print(f"FIGURES {names} {held_out=}: {len(rows) - len(wrong)}/{len(rows)}; {by_kind}", wrong)
    assert len(wrong) <= (1 - least) * len(rows), wrong


@pytest.mark.parametrize("name", LABELS)
def test_hurtboxes_hold_the_body_and_check_finds_no_error(added, name):
    path = added(name).path
    findings = rigtool.check(path).findings
    assert [each.message for each in findings if each.severity == "error"] == []
    if name != "rootpack":  # it has no mesh
        cover = rigtool.fit(path, measure_only=True).before
        print("FIGURES", name, cover.hurtboxes, cover.surface_share, cover.volume_m3)
        print([(each.rule, each.clip) for each in findings])
        assert cover.surface_share >= 0.9


def test_a_backward_walk_and_a_roll_are_not_the_gaits(corpus, tmp_path):
    require_bpy()
    names = "Y Bot", "Y Bot@Idle", "Walking Backwards", "Y Bot@Sprinting Forward Roll"
    source, *clips = (corpus / "ybot-fbx" / f"{name}.fbx" for name in names)
    manifest = load_project(rigtool.add(source, clips, out=tmp_path).manifest).manifest
    assert list(manifest.states) == ["Idle", "walking_backwards"]
    assert list(manifest.moves) == ["sprinting_forward_roll"]


@pytest.mark.parametrize(("turn", "degrees"), [("turn left 90", 90), ("turn right 90", -103)])
def test_a_turn_goes_to_root_motion(added, turn, degrees):
    hero = added.baked("ybot")
    yaws_rad = hero.sidecar.tracks[turn].root_motion.yaws
    assert np.degrees(yaws_rad[-1]) == pytest.approx(degrees, abs=3)
    frames = hero.bake.tracks[turn]
    assert np.linalg.norm(frames[-1] - frames[0], axis=1).max() < 0.05


@pytest.mark.parametrize(("name", "gaits"), [("ybot", 6), ("rootpack", 12), ("knight", 5)])
def test_gaits_in_several_directions_blend_in_step(added, name, gaits):
    sidecar = added.baked(name).sidecar
    state = sidecar.states["Locomotion"]
    assert (state.blend.dimensions, len(state.tracks)) == (2, 1 + gaits)
    assert len({sidecar.tracks[track].frames for track in state.tracks[1:]}) == 1
    for track, (x, z) in zip(state.tracks, state.blend.positions, strict=True):
        clip = sidecar.tracks[track].source_clip.lower()
        assert (x > 0.3, z < -0.3) == ("left" in clip or "ward diag" in clip, "back" in clip), clip


def test_the_spiders_lunge_is_not_travel(added):
    reach = added.baked("spider").sidecar.states["Bite"].reach
    assert (reach.bone, reach.tick, reach.metres) == ("head", 18, pytest.approx(1.83, abs=0.01))


def test_the_snake_keeps_its_size(added):
    assert added("snake").manifest.visual_scale == 1


def test_the_knight_kicks_with_its_foot_and_cuts_with_its_sword(added):
    moves = added("knight").manifest.moves
    assert moves["Unarmed_Melee_Attack_Kick"].hits[0].bone in ("foot.r", "toes.r")
    assert moves["1H_Melee_Attack_Slice_Diagonal"].hits[0].prop == "sword"
    assert moves["Sit_Floor_Down"].next == "Sit_Floor_Idle"


@pytest.mark.parametrize("name", ["knight", "ybot", "cesiumman"])
def test_add_writes_what_a_build_of_its_manifest_does(added, name):
    assert rigtool.build(added(name).path, force=True)[0].written == []
