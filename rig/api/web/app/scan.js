// One scan: its picture, its defects, and what can be done with it.

import { html, useState } from "../vendor/preact-htm.js";
import { call } from "./api.js";
import { AddDefect, Defects, defectsOf } from "./defects.js";
import { Choice, Exports, Result } from "./parts.js";
import { Place } from "./place.js";
import { useLoaded, useRig } from "./state.js";
import { Viewer } from "./viewer.js";
import { counts, number, title, when, width } from "./words.js";

const PHOTO_LAYERS = { fused: "Picture", heat: "Model heat map" };
const LAYERS = {
  "light-A": "All lights",
  fused: "Fused",
  torch: "Torch",
  depth: "Depth",
  heat: "Model heat map",
  contribution: "Brightest light",
  "light-R": "Right light",
  "light-D": "Lower light",
  "light-L": "Left light",
  "light-U": "Upper light",
};
const HINTS = {
  torch: "Drag the torch with a finger",
  depth: "Darker is deeper",
  contribution: "Orange right, yellow lower, blue left, green upper",
};
const FINGER_PX = 24;

function distance([x, y], points) {
  const toSegment = ([x0, y0], [x1, y1]) => {
    const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
    const share = Math.min(1, Math.max(0, along));
    return Math.hypot(x - x0 - share * (x1 - x0), y - y0 - share * (y1 - y0));
  };
  return points.reduce(
    (least, point, index) => Math.min(least, toSegment(point, points[index + 1] ?? point)),
    Infinity,
  );
}

export function ScanScreen({ id }) {
  const { revision, refresh, units, say, fail } = useRig();
  const [scan, setScan] = useLoaded(() => call("GET", `/scans/${id}`), [revision]);
  const [comparison] = useLoaded(
    () => scan?.place.spot && call("GET", `/scans/${id}/changes`),
    [JSON.stringify(scan?.place), scan?.earlier.length],
  );
  const [chosenLayer, setLayer] = useState(null);
  const [shown, setShown] = useState({ crack: true, spall: true });
  const [selected, select] = useState(null);
  const [reading, setReading] = useState(null);
  const [drawn, setDrawn] = useState(null); // The points of a defect that is being added.
  if (!scan) return null;

  const layers = scan.is_photo ? PHOTO_LAYERS : LAYERS;
  const layer = chosenLayer ?? Object.keys(layers)[0];
  const defects = defectsOf(scan);
  const visible = defects.filter((defect) => shown[defect.kind] ?? true);
  const review = (body) => call("POST", `/scans/${id}/reviews`, { body }).then(setScan, fail);
  const tap = ([x, y], zoom) => {
    if (x < 0 || y < 0 || x > scan.width_px - 1 || y > scan.height_px - 1) return;
    if (drawn) return setDrawn([...drawn, [x, y]]);
    const [nearest] = visible
      .map((defect) => [distance([x, y], defect.points), defect.name])
      .sort((one, other) => one[0] - other[0]);
    select(nearest?.[0] * zoom < FINGER_PX ? nearest[1] : null);
    call("GET", `/scans/${id}/gauge`, { query: { x, y } }).then(setReading, fail);
  };
  const remove = async () => {
    await call("DELETE", `/scans/${id}`);
    location.hash = "#/scans";
    say({
      text: `${number(scan)} is in the trash.`,
      undo: () => call("POST", `/scans/${id}/restore`).then(refresh, fail),
    });
  };
  const gauged = reading && (reading.found_at ? `Here: ${width(reading, units)}` : "No crack here");
  const caption = drawn ? "Tap along the defect" : (HINTS[layer] ?? gauged ?? "Tap anywhere to measure");
  const toggle = (kind, name) =>
    html`<button aria-pressed=${shown[kind]} onClick=${() => setShown({ ...shown, [kind]: !shown[kind] })}>${name}</button>`;

  return html`<div class="split">
    <div class="column">
      ${
        scan.verdict &&
        html`<${Viewer} scan=${scan} layer=${layer} onTap=${tap} caption=${caption}>
            <${Marks} scan=${scan} defects=${visible} selected=${selected} drawn=${drawn} reading=${reading} />
          <//>
          <div class="row">
            <${Choice} label="Layer" value=${layer} options=${layers} onChange=${setLayer} />
            ${toggle("crack", "Cracks")} ${toggle("spall", "Spalls")}
          </div>`
      }
    </div>
    <div class="column side">
      <div><h1>${title(scan)}</h1><p class="faint">${when(scan.started_at)}${scan.simulated ? " · simulated" : ""}</p></div>
      <${Result} scan=${scan}>${comparison?.remark && html`<p class="faint">${comparison.remark}</p>`}<//>
      <${Defects} scan=${scan} defects=${defects} selected=${selected} select=${select} comparison=${comparison} review=${review} />
      ${scan.verdict && html`<${AddDefect} drawn=${drawn} setDrawn=${setDrawn} review=${review} />`}
      <${Place} value=${scan} onChange=${(body) => call("PATCH", `/scans/${id}`, { body }).then(setScan, fail)} />
      <section class="card"><h2>Export</h2><${Exports} of=${{ scan: id }} /></section>
      <button onClick=${() => remove().catch(fail)}>Delete scan</button>
    </div>
  </div>`;
}

function Marks({ defects, selected, drawn, reading }) {
  const mark = (defect) => {
    const Shape = defect.kind === "spall" || defect.kind === "suspect" ? "polygon" : "polyline";
    const colour = { crack: "#ffd23f", spall: "#ff9bf5", gauge: "#fff" }[defect.kind] ?? "#5ee6c0";
    const points = [defect.points[0], ...defect.points].join(" "); // Twice, so that a lone point shows as a dot.
    const weight = defect.points.length === 1 ? 18 : defect.name === selected ? 5 : 2;
    return html`<${Shape} points=${points} stroke="#101418" stroke-width=${weight + 2} opacity="0.6" />
      <${Shape} points=${points} stroke=${counts(defect) ? colour : "#fff"} stroke-width=${weight} stroke-dasharray=${counts(defect) ? null : "2 8"} />`;
  };
  const dot = (point) => mark({ points: [point], kind: "gauge" });
  return [
    ...defects.map(mark),
    drawn?.length > 0 && mark({ points: drawn }),
    reading?.found_at && dot(reading.found_at),
  ];
}
