"""The figures of docs/accuracy.md, from the installed `rig` command on data that the models never met.

    python -m benchmarks.accuracy DATA_FOLDER [SUITE...]

With no suite named it runs them all. A suite needs only its own part of DATA_FOLDER:

| Suite | Reads | Which is |
|---|---|---|
| `tiles` | `sdnet/PART/crack/*.jpg`, `sdnet/PART/none/*.jpg` | 256 px tiles. The PART `train` is not scored. |
| `walls` | `walls/NAME.jpg`, `NAME.txt` | Whole photos, and a character for each 256 px cell: `#` if cracked |
| `trace` | `cfd/`, `uav75/` | `NAME.jpg` beside `NAME.mask.png`, in which a crack is not black |
| `photos` | `sites/`, `decks/` | The same. A deck's name starts with `smooth` or `tined`. |
| `lit` | `lit/NAME/` | Five frames, R, D, L, U and A, of a sample that did not move |
| `widths` | `widths.csv`, `traced/` | Rows of `mm_per_px`, `width_mm` and the profile `grey0` to `grey29` |
| `stacks` | `traced/NAME/` | Five `.jpg` frames and `truth.json`, whose keys are in `truth.py` |
| `field` | `field/NAME/` | The same |

None of the data is in this repository. Each set keeps its own terms:

| Folder | Source and credit | Terms |
|---|---|---|
| `sdnet` | SDNET2018, labelled by Maguire, Dorafshan and Thomas, Utah State University | CC BY 4.0 |
| `walls` | Three photos of SDNET2018, put together again from their tiles | CC BY 4.0 |
| `cfd` | CrackForest, by Shi, Cui, Qi, Meng and Chen, 2016 | Non-commercial research |
| `uav75` | UAV75, by Benz, Debus, Ha and Rodehorst, 2019 | GPL-3.0 |
| `widths.csv` | Profiles of cracks that were measured on site, by Benz and Rodehorst, 2021 | GPL-3.0 |
| `sites` | "crack", version 2, on Roboflow Universe, labelled by its user University, 2022 | Said to be public domain |
| `decks` | Drone tiles from the repository bridging-big-data/model-crack | None stated |
| `lit` | RealRTI, University of Verona: the four lamps nearest to ours, and their mean as A | None stated |
| `traced`, `field` | Path-traced for this project with Mitsuba 3, some with surface colour from SDNET2018 | |
"""
