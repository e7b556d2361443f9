"""Whether a simulated crack as wide as the stated detection limit is found, and one of half that width.

python -m benchmarks.coverage
"""

import numpy as np
from scipy.spatial import KDTree

from rig.analysis.observe import observe
from rig.core import polylines
from rig.detect.models import Models
from rig.simulator.trial import trial

FINISHES = "plain", "dark", "wavy", "trowelled", "tined", "board-marked", "gloss paint", "sealed", "mica", "damp"
BLURS_PX = 0.55, 1.3, 2.0
SIZE_PX = 320, 256
NEAR_PX = 4


def look(models: Models, finish: str, seed: int, blur_px: float, width_mm: float) -> tuple[float | None, bool]:
    """The stated limit, and whether most of the crack was traced."""
    shown = trial("hairline crack", finish, seed=seed, size_px=SIZE_PX, crack_width_mm=width_mm, blur_px=blur_px)
    seen = observe(shown.stack, models)
    if not seen.cracks:
        return seen.detection_limit_mm, False
    traced = np.concatenate([polylines.resample(np.array(crack.points)) for crack in seen.cracks])
    away_px = KDTree(traced).query(np.concatenate([crack.points for crack in shown.cracks]))[0]
    return seen.detection_limit_mm, bool(np.median(away_px) < NEAR_PX)


def main() -> None:
    models = Models()
    for seed, blur_px in enumerate(BLURS_PX, 100):
        stated = {finish: look(models, finish, seed, blur_px, 0.02)[0] for finish in FINISHES}
        limits_mm = {finish: limit_mm for finish, limit_mm in stated.items() if limit_mm}
        print(f"Blur {blur_px} px: limits of {min(limits_mm.values()):.2f}-{max(limits_mm.values()):.2f} mm.")
        for share in (1, 0.5):
            missed = [name for name, mm in limits_mm.items() if not look(models, name, seed, blur_px, share * mm)[1]]
            print(f"  At {share} of the limit, of {len(limits_mm)} finishes, missed on: {', '.join(missed) or 'none'}")


if __name__ == "__main__":
    main()
