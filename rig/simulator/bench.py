"""The simulated rig: one object that is both the camera and the lights."""

import time
from collections import deque
from collections.abc import Callable, Collection
from itertools import product

import numpy as np

from rig.core.arrays import U16, Floats
from rig.core.calibration import Lens
from rig.core.cores import bands, compiled, spread
from rig.core.lights import ARMS, Light
from rig.core.profile import Profile
from rig.hardware.camera import Frame
from rig.hardware.lights import WHITE, Colour
from rig.simulator.lamps import Lamps
from rig.simulator.optics import Focus, shakes
from rig.simulator.render import Renderer
from rig.simulator.scene import Scene
from rig.simulator.tour import Tour
from rig.simulator.view import View

WELLS_PER_S = 0.9
"""White paper under one arm at full drive. It puts E50 near the paper's 470 ms."""
BRIGHTEST = 6
"""The radiance that fills the 16 bits in which a rendered scene is kept."""
WINDOW_PX = 448


def true_view(profile: Profile) -> View:
    sensor, truth = profile.sensor, profile.simulation
    lens = Lens(
        width_px=sensor.width_px,
        height_px=sensor.height_px,
        focal_px=(truth.focal_px, truth.focal_px),
        centre_px=((sensor.width_px - 1) / 2, (sensor.height_px - 1) / 2),
        distortion=truth.distortion,
    )
    return View(
        lens,
        profile.geometry,
        truth.distance_mm,
        truth.tilt_deg,
        truth.column_radius_mm,
        vignetting=truth.vignetting,
        lamp_offsets_mm=truth.lamp_offsets_mm,
        lamps=Lamps(
            length_mm=truth.lamp_length_mm,
            width_mm=truth.lamp_width_mm,
            beam=truth.lamp_beam,
            arm_beams=truth.arm_beams,
            rim_deg=truth.lamp_rim_deg,
            turns_deg=truth.lamp_turns_deg,
            leds=truth.lamp_leds,
            led_scatter=truth.led_scatter,
        ),
        matt_deg=truth.matt_deg,
    )


def electrons_per_count(profile: Profile) -> float:
    counts = profile.sensor.white_level - profile.sensor.black_level
    return profile.simulation.full_well_e / counts / 10 ** (profile.camera.gain_db / 20)


class Bench:
    """Unless it is given a scene, it goes on with its tour after each scan."""

    def __init__(self, profile: Profile, scene: Scene | None = None, view: View | None = None) -> None:
        self.view = view or true_view(profile)
        self.daylight = profile.simulation.daylight
        self.drives = np.zeros((4, 3))
        """Of each arm's red, green and blue."""
        self.profile, self._fixed_scene = profile, scene
        sensor, mm_per_px = profile.sensor, profile.geometry.distance_mm / profile.simulation.focal_px
        self.tour = Tour(profile.simulation.seed, (sensor.width_px * mm_per_px, sensor.height_px * mm_per_px))
        self._lit_before = 0
        self._radiance: U16 | None = None
        self._random = np.random.default_rng(profile.simulation.seed)
        self._settings_us = deque(
            [10_000.0] * (profile.simulation.exposure_lag + 1), profile.simulation.exposure_lag + 1
        )
        self._exposure_us = self._settings_us[0]
        self._waiting: deque[Frame] = deque()

    def place(self, scene: Scene | None, view: View | None = None) -> None:
        """Set the rig down before something else. None goes back to its tour."""
        self._fixed_scene, self.view, self._radiance = scene, view or true_view(self.profile), None

    def move(self, way: Callable[[Tour], None]) -> None:
        way(self.tour)
        self.place(None)

    def turn_on(self, arms: Collection[Light], drive: float, colour: Colour = WHITE) -> None:
        self.drives = np.outer([drive * (arm in arms) for arm in ARMS], colour)
        if latch := self.profile.simulation.latch_file:
            latch.write_text("".join(arms))

    def all_off(self) -> None:
        self.turn_on((), 0)

    def open(self) -> None:
        """It is always there."""

    def set_exposure(self, exposure_us: float) -> float:
        self._exposure_us = float(round(exposure_us))
        return self._exposure_us

    def trigger(self) -> None:
        truth = self.profile.simulation
        radiance = self._radiance = self._render() if self._radiance is None else self._radiance
        started = time.monotonic()
        self._settings_us.append(self._exposure_us)
        exposure_us = self._settings_us[0]
        self._waiting.append(Frame(self._expose(radiance, exposure_us), exposure_us))
        if truth.real_time:
            time.sleep(max(0, started + exposure_us / 1e6 + truth.readout_s - time.monotonic()))
        self._lit_before, lit_before = int(self.drives.any(axis=1).sum()), self._lit_before
        if (lit_before, self._lit_before) == (1, 4) and self._fixed_scene is None:  # U, and then A.
            self.tour.go_on()
            self._radiance = None

    def fetch(self, timeout_s: float) -> Frame | None:
        return self._waiting.popleft() if self._waiting else None

    def nodes(self) -> dict[str, str]:
        return {"DeviceModelName": "Simulated", "ExposureTime": f"{self._exposure_us:g}"}

    def close(self) -> None:
        self._radiance = None

    def scene(self) -> Scene:
        return self._fixed_scene or self.tour.scene()

    def _render(self) -> U16:
        """Through the Bayer filter, under each lamp and under daylight: 5 x height x width.

        A rig that trembles stands somewhere else again for frame A, which is then a sixth.
        """
        width, height, truth = self.profile.sensor.width_px, self.profile.sensor.height_px, self.profile.simulation
        focus = Focus(truth.blur_px, truth.corner_blur_px, truth.side_blur_px, truth.halo, truth.fringe_px)
        moves = shakes(np.random.default_rng([truth.seed, self.tour.scans, 1]), truth.tremor_px, truth.smear_px)
        view = self.view if self._fixed_scene else self.tour.view(self.view)
        renderer, response = Renderer(self.scene(), view, focus), truth.colour_response
        radiance = np.empty((6 if moves else 5, height, width), np.uint16)

        def window(corner: tuple[int, ...]) -> None:
            top, left = corner
            part = left, top, min(WINDOW_PX, width - left), min(WINDOW_PX, height - top)
            rgb = renderer.render_shaken(part, moves, truth.arm_strengths) if moves else renderer.render(part)
            if truth.pixel_scatter:  # Seeded by the place alone, since it is the same in every frame.
                rgb *= np.random.default_rng(corner).normal(1, truth.pixel_scatter, (*rgb.shape[1:3], 1))
            for y, x in product((0, 1), (0, 1)):
                filtered = rgb[:, y::2, x::2, y + x] * (response[y + x] * 65535 / BRIGHTEST) + 0.5
                radiance[:, top + y : top + WINDOW_PX : 2, left + x : left + WINDOW_PX : 2] = filtered.clip(0, 65535)

        spread(window, product(range(0, height, WINDOW_PX), range(0, width, WINDOW_PX)))
        return radiance

    def _expose(self, radiance: U16, exposure_us: float) -> U16:
        sensor, truth = self.profile.sensor, self.profile.simulation
        sources = np.c_[self.drives.T * truth.arm_strengths, [2 * self.daylight] * 3, np.zeros(3)]
        if len(radiance) == 6 and self.drives.any(axis=1).all():
            sources[:, 5], sources[:, :4] = sources[:, :4].sum(axis=1), 0
        wells = sources * BRIGHTEST / 65535 * WELLS_PER_S * exposure_us / 1e6
        electrons = (wells * truth.full_well_e).astype(np.float32)
        # Each row reads a long run of noise from its own start: as good as fresh, and far quicker.
        noise = self._random.standard_normal(2**19, np.float32)
        starts = self._random.integers(0, len(noise) - sensor.width_px, sensor.height_px)
        mosaic = np.empty(radiance.shape[1:], np.uint16)
        black_level = sensor.black_level if truth.black_level is None else truth.black_level
        levels = black_level, sensor.white_level, 1 / electrons_per_count(self.profile), float(truth.read_noise_e)
        flicker = self._flicker()
        spread(
            lambda rows: _count(radiance, electrons, flicker, noise, starts, levels, rows.start, rows.stop, mosaic),
            bands(len(mosaic)),
        )
        return mosaic

    def _flicker(self) -> Floats:
        """The share of the lamps' light that each row gets. Rows open in turn, and so catch more or fewer pulses."""
        truth, rows = self.profile.simulation, np.arange(self.profile.sensor.height_px)
        phase = self._random.random() if truth.flicker else 0
        triangle = 4 * abs((rows / truth.flicker_rows + phase) % 1 - 0.5) - 1
        return np.asarray(1 + truth.flicker * (1.5 * triangle).clip(-1, 1), np.float32)


@compiled
def _count(
    radiance: U16,
    electrons: Floats,
    flicker: Floats,
    noise: Floats,
    starts: Floats,
    levels: tuple[int, int, float, float],
    top: int,
    bottom: int,
    mosaic: U16,
) -> None:
    black, white, counts_per_e, read_noise_e = levels
    for y in range(top, bottom):
        chance, gains = noise[starts[y] :], electrons * flicker[y]
        for colour in range(len(gains)):
            gains[colour, 4] = electrons[colour, 4]  # Daylight is steady.
        for x in range(mosaic.shape[1]):
            mean = np.float32(0)
            for source in range(len(radiance)):
                mean += radiance[source, y, x] * gains[y % 2 + x % 2, source]
            read = mean + chance[x] * np.sqrt(mean + np.float32(read_noise_e**2))
            mosaic[y, x] = min(max(black + read * counts_per_e + 0.5, 0), white)
