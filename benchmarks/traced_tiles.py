"""The shipped classifiers' recall of each class on tiles of path-traced scenes, which they never trained on.

python -m benchmarks.traced_tiles TRACED_FOLDER
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from rig.analysis.inputs import open_input
from rig.core.kinds import Kind
from rig.detect.classify import classify
from rig.detect.encoding import CLASSES
from rig.detect.models import Models
from rig.training.labelling import Truth


def main(folder: Path) -> None:
    answers: dict[Kind, Counter[tuple[str, str]]] = {Kind.MCNET: Counter(), Kind.FUSEDNET: Counter()}
    for scene in sorted(folder.iterdir()):
        known, stack = json.loads((scene / "truth.json").read_text()), open_input(scene)
        cracks = [(np.array(crack["points"]), crack["width_mm"]) for crack in known["cracks"]]
        truth = Truth(known["mm_per_px"], cracks, [np.array(spall["outline"]) for spall in known["spalls"]])
        borderline = Truth(known["mm_per_px"], [crack for crack in cracks if 0.25 <= crack[1] <= 0.35], [])
        for kind, counts in answers.items():
            tiles = classify(Models()[kind], stack)
            for (left, top), chances in zip(tiles.corners, tiles.chances, strict=True):
                label = truth.label(left, top)
                if label == "spalling" or (label and borderline.label(left, top) == "none"):
                    counts[label, CLASSES[chances.argmax()]] += 1
    for kind, counts in answers.items():
        table = np.array([[counts[label, answer] for answer in CLASSES] for label in CLASSES])
        recalls = table.diagonal() / table.sum(axis=1)
        print(f"{kind}: mean recall {recalls.mean():.3f}. Rows are the truth, columns the answer.")
        for label, row, recall in zip(CLASSES, table, recalls, strict=True):
            print(f"  {label:9} {row} {recall:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
