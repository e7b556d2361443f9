"""The installed wheel on an emulated Raspberry Pi 4, which must find what this computer finds.

python -m benchmarks.arm FOLDER bookworm|trixie [PHOTO...]

It needs Debian's qemu-user-static and mmdebstrap, and 2 GB in FOLDER. Nothing outside FOLDER is changed.
Give HEIC or raw photos to try their libraries too.
"""

import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from PIL import Image

from benchmarks.daemon import RIG, serving, small_profile
from rig.simulator.bench import Bench
from rig.simulator.invent import invent
from rig.simulator.rehearsal import rehearse, simulated_profile

Record = dict[str, Any]
Command = tuple[str | Path, ...]

CHECKOUT = Path(__file__).parents[1]
SUITES = {"bookworm": ("3.11", 36), "trixie": ("3.13", 41)}
"""The Debian releases under Raspberry Pi OS, with their Python and the minor version of their glibc."""
CORE = """processor\t: {}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
"""A Cortex-A72. qemu shows the host's /proc/cpuinfo unless its root has one, and LiteRT cannot read that."""
SIZE_PX, MM_PER_PX = (640, 448), 0.105
"""Small, since emulation is slow."""
MOST_APART = {
    "cracks": {"length_mm": 1.0, "width_mm": 0.005, "max_width_mm": 0.01},
    "spalls": {"area_mm2": 10.0, "depth_mm": 0.1},
    "signs": {"area_mm2": 10.0},
}
"""ARM rounds otherwise. Each is well within what the rig claims for that measure."""


def unpack_system(root: Path, suite: str) -> None:
    if (root / "proc/cpuinfo").exists():
        return
    shutil.rmtree(root, ignore_errors=True)
    unpack = ["mmdebstrap", "--variant=extract", "--arch=arm64", "--include=python3,libstdc++6"]
    subprocess.run([*unpack, suite, root, "http://deb.debian.org/debian"], check=True)
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(CORE.format(number) for number in range(4)))


def install_wheel(packages: Path, suite: str) -> None:
    """It fails if anything that the rig needs has no aarch64 wheel."""
    shutil.rmtree(packages, ignore_errors=True)
    python, glibc = SUITES[suite]
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, glibc + 1))]
    words = [f"--target={packages}", f"--python-version={python}", *(f"--platform={tag}_aarch64" for tag in tags)]
    words += ["--only-binary=:all:", f"--constraint={CHECKOUT / 'constraints.txt'}", str(CHECKOUT)]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *words], check=True)


def emulated(root: Path, packages: Path) -> Command:
    """Python takes this script for itself, so a Python that it starts is emulated too, with no binfmt."""
    qemu = shlex.join(["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", str(root), "-E", f"PYTHONPATH={packages}"])
    script = root / "usr/bin/emulated-python"
    script.write_text(f'#!/bin/sh\nexec {qemu} -0 "$0" "$(dirname "$0")/python3" "$@"\n')
    script.chmod(0o755)
    return script, packages / "bin/rig"


def pictures(folder: Path) -> list[Path]:
    """Two cracks and a spall, as a folder of five frames and as one photo."""
    size_mm = SIZE_PX[0] * MM_PER_PX, SIZE_PX[1] * MM_PER_PX
    scene = invent(np.random.default_rng(16), size_mm, [0.2, 0.8], spalls=1)
    stack = rehearse(Bench(simulated_profile(*SIZE_PX), scene))
    (frames := folder / "frames").mkdir(exist_ok=True)
    for index, light in enumerate("RDLUA"):
        Image.fromarray(stack.colour(index)).save(frames / f"{light}.png")
    Image.open(frames / "A.png").save(folder / "photo.jpg", quality=95)
    return [frames, folder / "photo.jpg"]


def captured(rig: Command, data: Path) -> Record:
    """The simulated rig's first scan. Its report must be made too."""
    shutil.rmtree(data, ignore_errors=True)
    with serving(small_profile(data.parent, *SIZE_PX), data, rig) as (_, api):
        api.timeout = httpx.Timeout(3600)  # It waits for the inner loops to be compiled.
        scan: Record = api.post("/scans?wait=true").raise_for_status().json()
        api.get(f"/scans/{scan['id']}/files/report.pdf").raise_for_status()
    return scan


def analysed(rig: Command, inputs: list[Path]) -> list[Record]:
    words = [*rig, "analyze", *inputs, "--mm-per-px", str(MM_PER_PX), "--json"]
    return [json.loads(line) for line in subprocess.check_output(words).splitlines()]


def agree(name: str, here: Record, there: Record) -> bool:
    """Prints the widest gap in each measure."""
    outlines = [(record["verdict"], *(len(record[kind]) for kind in MOST_APART)) for record in (here, there)]
    print(f"{name}: verdict, cracks, spalls and signs are {outlines[0]} here, and {outlines[1]} on ARM")
    if outlines[0] != outlines[1]:
        return False
    is_same = True
    for kind, measures in MOST_APART.items():
        for measure, most in measures.items():
            pairs = zip(here[kind], there[kind], strict=True)
            if gaps := [abs((ours[measure] or 0) - (theirs[measure] or 0)) for ours, theirs in pairs]:
                print(f"  {kind} {measure}: {max(gaps):.3g} apart, of {most:g} allowed")
                is_same &= max(gaps) <= most
    return is_same


def main(folder: Path, suite: str, photos: list[Path]) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    inputs = [*pictures(folder), *photos]
    here = [captured((RIG,), folder / "data"), *analysed((RIG,), inputs)]
    assert all(any(record[kind] for record in here) for kind in ("cracks", "spalls")), "There is nothing to compare."
    unpack_system(root := folder / suite, suite)
    install_wheel(packages := folder / f"{suite}-packages", suite)
    arm, started = emulated(root, packages), time.monotonic()
    there = [captured(arm, folder / f"{suite}-data"), *analysed(arm, inputs)]
    names = ["capture", *(path.name for path in inputs)]
    agreed = [agree(*each) for each in zip(names, here, there, strict=True)]
    print(f"{sum(agreed)} of {len(agreed)} agree, after {(time.monotonic() - started) / 60:.0f} minutes")
    return all(agreed)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in SUITES:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1]).resolve(), sys.argv[2], [Path(name) for name in sys.argv[3:]]))
