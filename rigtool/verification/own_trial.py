"""The trial of an `[existing]` character: the game's own scene against the game's own .bin."""

from rigtool.character.existing import placement_of
from rigtool.character.existing_bake import bake_existing
from rigtool.checks.findings import BUILD
from rigtool.formats.skel import read_bake
from rigtool.godot.resources import Files
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats
from rigtool.verification.compare import Stretch, worst_gaps
from rigtool.verification.own_scene import OwnScene
from rigtool.verification.plan import OwnPlan
from rigtool.verification.staging import Staging
from rigtool.verification.trial import STOPPED, Played, VerifyReport, gap_faults, tick_rate_faults


class OwnTrial:
    def __init__(
        self, project: Project, staging: Staging, plan_id: str, version: str, tolerance_mm: float
    ) -> None:
        self.project, self._tolerance_mm = project, tolerance_mm
        self.report = VerifyReport(project.manifest.name, project.path, version, False, 0, 0, 0)
        self.report.failures += tick_rate_faults(project)
        fresh, on_disk = bake_existing(project), read_bake(project.bin)
        self._scale = fresh.numbers.visual_scale
        points = fresh.points[: len(on_disk.points)]
        if len(points) < (len(fresh.points) if project.manifest.hurtboxes else 1):
            self._fail_bin(f"has only {len(points)} points")

        read_m = fresh.as_read(on_disk)
        self._expected: list[Stretch] = []
        for clip, track in fresh.bake.tracks.items():
            if clip in read_m and abs(len(read_m[clip]) - len(track)) <= 1:
                self._expected.append(Stretch("plain", clip, read_m[clip][:, : len(points)]))
            elif clip != "RESET":
                self._fail_bin(f"has no track as long as {clip!r}")
        frames = {stretch.label: len(stretch.expected_m) for stretch in self._expected}
        self.report.states, self.report.ticks = len(frames), sum(frames.values())

        resources = Files()
        scene = OwnScene(project, staging, plan_id, resources)
        self.files = scene.files
        placement, existing = placement_of(project, resources), project.manifest.existing
        stated_root = existing.player_root if existing else None
        player_root = "skeleton" if placement.is_rerooted else stated_root
        tick_rate = project.manifest.tick_rate
        self._plan = OwnPlan(
            plan_id, scene.entry, placement.path, player_root, tick_rate, points, frames
        )

    def plan(self) -> OwnPlan:
        return self._plan

    def judge(self, played: Played, recorded: Floats) -> None:
        if played.faults:
            return
        report, bones = self.report, [point.bone for point in self._plan.points]
        if bones:
            gaps = worst_gaps(self._expected, recorded * self._scale, bones)
            report.worst = gaps.worst.get("plain") if gaps.is_whole else None
        if report.worst is None and not report.failures:
            report.failures.append(STOPPED)
        report.failures += gap_faults(report, self._tolerance_mm)

    def _fail_bin(self, cause: str) -> None:
        self.report.failures.append(f"{self.project.bin.name} {cause}. {BUILD}")
