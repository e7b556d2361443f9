// One scan: its picture, its defects, and what can be done with it.

import { html, useRef, useState } from "../vendor/preact-htm.js";
import { call } from "./api.js";
import { AddDefect, Defects } from "./defects.js";
import { Marks, nearestTo } from "./marks.js";
import { Choice, Exports, Result } from "./parts.js";
import { Place } from "./place.js";
import { useLoaded, useRig } from "./state.js";
import { Viewer } from "./viewer.js";
import { number, title, when, width } from "./words.js";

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
const TOGGLES = {
  crack: "Cracks",
  speck: "Cracks",
  "flat line": "Cracks",
  spall: "Spalls",
  "exposed rebar": "Signs",
  rust: "Signs",
  efflorescence: "Signs",
};

export function ScanScreen({ id }) {
  const { revision, refresh, units, say, fail } = useRig();
  const [scan, setScan] = useLoaded(() => call("GET", `/scans/${id}`), [revision]);
  const [comparison] = useLoaded(
    () => scan?.place.spot && call("GET", `/scans/${id}/changes`),
    [JSON.stringify(scan?.place), scan?.earlier.length],
  );
  const [chosenLayer, setLayer] = useState(null);
  const [shown, setShown] = useState({ Cracks: true, Spalls: true, Signs: true, "Look-alikes": false });
  const [selected, select] = useState(null);
  const [reading, setReading] = useState(null);
  const [drawn, setDrawn] = useState(null); // The points of a defect that is being added.
  const lastTap = useRef();
  if (!scan) return null;

  const layers = scan.is_photo ? PHOTO_LAYERS : LAYERS;
  const layer = chosenLayer ?? Object.keys(layers)[0];
  const listed = scan.entries.filter((entry) => entry.standing !== "look-alike" || shown["Look-alikes"]);
  const visible = listed.filter((entry) => shown[TOGGLES[entry.kind]] ?? true);
  const review = async (body) => {
    const reviewed = await call("POST", `/scans/${id}/reviews`, { body }).catch(fail);
    if (reviewed) setScan(reviewed);
    return reviewed;
  };
  const tap = ([x, y], zoom) => {
    if (x < 0 || y < 0 || x > scan.width_px - 1 || y > scan.height_px - 1) return;
    if (drawn) return setDrawn([...drawn, [x, y]]);
    const tapped = nearestTo([x, y], visible, FINGER_PX / zoom);
    select(tapped?.id);
    setReading(null);
    // From afar a finger is wider than the gauge's reach, so a tap on a crack is moved onto its line.
    const at = tapped && !tapped.closed ? tapped.at : [x, y];
    lastTap.current = at;
    call("GET", `/scans/${id}/gauge`, { query: { x: at[0], y: at[1] } }).then(
      (answer) => lastTap.current === at && setReading(answer),
      fail,
    );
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
  const caption = drawn ? "Tap along the defect" : (gauged ?? HINTS[layer] ?? "Tap anywhere to measure");
  const showLayer = (chosen) => {
    setLayer(chosen);
    setReading(null);
  };
  const toggle = (name) =>
    html`<button aria-pressed=${shown[name]} onClick=${() => setShown({ ...shown, [name]: !shown[name] })}>${name}</button>`;

  return html`<div class="split">
    <div class="column">
      ${
        scan.verdict &&
        html`<${Viewer} scan=${scan} layer=${layer} onTap=${tap} caption=${caption}>
            <${Marks} scan=${scan} entries=${visible} selected=${selected} drawn=${drawn} reading=${reading} />
          <//>
          ${reading?.caution && html`<p role="status">Do not rely on this width. ${reading.caution}</p>`}
          <div class="row">
            <${Choice} label="Layer" value=${layer} options=${layers} onChange=${showLayer} />
            ${toggle("Cracks")} ${toggle("Spalls")}
            ${scan.entries.some((entry) => TOGGLES[entry.kind] === "Signs") && toggle("Signs")}
            ${scan.entries.some((entry) => entry.standing === "look-alike") && toggle("Look-alikes")}
          </div>`
      }
    </div>
    <div class="column side">
      <div><h1>${title(scan)}</h1><p class="faint">${when(scan.started_at)}${scan.simulated ? " · simulated" : ""}</p></div>
      <${Result} scan=${scan}>${comparison?.remark && html`<p class="faint">${comparison.remark}</p>`}<//>
      <${Defects} scan=${scan} entries=${listed} selected=${selected} select=${select} comparison=${comparison} review=${review} />
      ${scan.verdict && html`<${AddDefect} drawn=${drawn} setDrawn=${setDrawn} review=${review} />`}
      <${Place} value=${scan} onChange=${(body) => call("PATCH", `/scans/${id}`, { body }).then(setScan, fail)} />
      <section class="card"><h2>Export</h2><${Exports} of=${{ scan: id }} /></section>
      <button onClick=${() => remove().catch(fail)}>Delete scan</button>
    </div>
  </div>`;
}
