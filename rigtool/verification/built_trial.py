"""The trial of a built character: its bare tree, its skins and its driver."""

from rigtool.character.stamps import staleness
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import BUILD
from rigtool.errors import InputError
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats
from rigtool.playback.reader import BakedCharacter
from rigtool.rig.load import load_gltf
from rigtool.verification.bare_tree import plan_bare_tree, played_links
from rigtool.verification.compare import Stretch, first_difference, worst_gaps
from rigtool.verification.expected import expected_stretches
from rigtool.verification.fight import Step
from rigtool.verification.plan import FIGHT_TICKS, Plan, plan_drives, plan_fight
from rigtool.verification.skins import Skins, plan_skins
from rigtool.verification.staging import Staging
from rigtool.verification.trial import STOPPED, Played, VerifyReport, gap_faults, tick_rate_faults


class BuiltTrial:
    def __init__(
        self, project: Project, staging: Staging, plan_id: str, version: str, tolerance_mm: float
    ) -> None:
        self.project, self._id, self._tolerance_mm = project, plan_id, tolerance_mm
        self._hero = BakedCharacter(project.json, check_hashes=False)
        self._folder, self.files = staging.add(project, plan_id)
        sidecar = self._hero.sidecar
        counts = len(sidecar.states), len(played_links(sidecar))
        self.report = VerifyReport(sidecar.name, project.path, version, False, *counts, ticks=0)
        self._fight: list[Step] = []
        self._expected: list[Stretch] = []

    def plan(self) -> Plan:
        project, sidecar = self.project, self._hero.sidecar
        self.report.failures += tick_rate_faults(project)
        self._judge_staleness()
        self._fight = plan_fight(self._hero)
        plan = Plan(
            self._id,
            self._folder + project.scene.name,
            self._folder + project.playable_scene.name,
            sidecar.tick_rate,
            sidecar.points,
            plan_bare_tree(sidecar),
            self._plan_skins(),
            plan_drives(sidecar),
            [Step(step.call, step.fighter, step.arguments) for step in self._fight],
        )
        self._expected = expected_stretches(self._hero, plan, self._fight)
        self.report.ticks = plan.tree.ticks + sum(drive.ticks for drive in plan.drives)
        self.report.ticks += FIGHT_TICKS if self._fight else 0
        return plan

    def judge(self, played: Played, recorded: Floats) -> None:
        report, gaps = self.report, worst_gaps(self._expected, recorded, self._hero.bake.points)
        if played.has_whole_tree:
            report.worst = gaps.worst.get("plain")
            report.worst_fade = gaps.worst.get("fade")
            report.worst_blend = gaps.worst.get("blend")
            report.worst_fight = gaps.worst.get("fight")
            report.failures += gap_faults(report, self._tolerance_mm)
        if gaps.is_whole:
            if fault := first_difference(self._fight, played.fight, self._tolerance_mm / 1000):
                cause = "the driver leaves the server's rules in a random fight"
                report.failures.append(f"{cause}: {fault}")
        elif not played.faults:
            report.failures.append(STOPPED)

    def _plan_skins(self) -> Skins:
        try:
            model = load_gltf(self.project.glb)
            self.report.failures += [each.message for each in check_drawn(model, BUILD)]
            return plan_skins(model, self._hero.sidecar, self._tolerance_mm)
        except InputError as error:
            self.report.failures.append(str(error))
            return Skins(self._tolerance_mm / 1000)

    def _judge_staleness(self) -> None:
        """What playing can't show: that these are the manifest's files."""
        project, report = self.project, self.report
        try:
            stale = staleness(project, self._hero.sidecar)
        except InputError as error:
            report.failures.append(f"the build can't be compared with its sources: {error}")
            return
        changed = stale.inputs
        if not project.source.exists():  # a game may be tested without its sources
            changed = [path for path in changed if path.exists()]
            report.notes.append(f"{project.source.name} is missing, so it was not compared")
        if changed:
            names = ", ".join(path.name for path in changed)
            report.failures.append(
                f"the build is stale: it wasn't made from {names} as it is now. {BUILD}"
            )
        for path in stale.outputs:
            # The JSON is what the rest is compared with. Playing judges any other edit.
            listed = report.failures if path == project.json else report.notes
            listed.append(f"{path.name} has changed since the build")
