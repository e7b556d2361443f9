"""Wiring: that each arm lights, and from its own side. Every later routine takes that for granted."""

from rig.calibrate.lamp_checks import ArmLight
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.steps import Confirm, End, Figures, Request, Step
from rig.core.errors import InputError


class StandOnConcrete(Step):
    def request(self, rig: LiveRig) -> Request:
        return Request("Take off the lens cap, stand the rig on plain concrete, and close the shroud.")

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        light = ArmLight.of(rig.raws(), rig.profile.sensor, rig.calibration)
        checks = light.checks()
        if not light.is_wired_right:
            wrong = [check for check in checks if check.remedy]
            raise InputError(" ".join(f"{check.name}: {check.finding}. {check.remedy}" for check in wrong))
        return ArmsWork(figures={check.name: f"{check.finding}. {check.remedy or ''}".strip(". ") for check in checks})


class ArmsWork(Step):
    figures: Figures

    def request(self, rig: LiveRig) -> Request:
        return Request("The camera sees each of the four arms.", figures=self.figures)

    def after(self, rig: LiveRig, answer: Confirm) -> End:
        return End()
