"""Plots the rows that `rig study --json` printed beside the directional-lighting paper's figures.

python -m benchmarks.study_plot ROWS.jsonl PLOT.png
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

PAPER_MODELS = {"traditional": 91.7, "zoubir": 92.0, "fusednet": 93.0, "RDLUA": 96.6}
PAPER_EXPOSURES = {200: 89.3, 300: 90.6, 400: 92, 470: 92.4, 500: 92.5, 600: 92.6, 700: 92.2, 800: 91.5, 900: 90.3}
PAPER_METERED = 470


def main(rows_file: Path, plot_file: Path) -> None:
    rows = [json.loads(line) for line in rows_file.read_text().splitlines()]
    usual = [
        row
        for row in rows
        if row["binary"] and not row["by_scene"] and (row["learning_rate"], row["batch"]) == (0.001, 32)
    ]
    ours = {row["model"]: row["accuracy"] for row in usual if row["set"] == "sim"}
    alone = {row["model"]: row["accuracy"] for row in usual if row["set"] == "neat"}
    exposures = {
        float(row["set"].partition("-")[2]): row["accuracy"] for row in usual if row["set"].startswith("exposure-")
    }

    figure = Figure((11, 3.2), layout="constrained")
    models, lights, exposure = figure.subplots(1, 3, sharey=True)
    names = ["Traditional", "VGG16", "FusedNet", "MCNet"]
    models.plot(names, [ours[name] for name in PAPER_MODELS], "o", label="Ours, simulated")
    models.plot(names, list(PAPER_MODELS.values()), "s", label="The paper, real")
    models.set(title="Crack against none", ylabel="Accuracy, %", ylim=(85, 98))
    models.legend()
    lights.plot(list("RDLUA"), [alone[light] for light in "RDLUA"], "o")
    lights.set(title="One light alone, on neat cracks")
    exposure.plot(list(exposures), list(exposures.values()), "o-")
    exposure.plot([each / PAPER_METERED for each in PAPER_EXPOSURES], list(PAPER_EXPOSURES.values()), "s-")
    exposure.set(title="Traditional by exposure, on neat cracks", xlabel="Times the metered exposure")
    figure.savefig(plot_file, dpi=90)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
