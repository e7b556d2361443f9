// The picture of an analysed scan: its layers, its marks, and what a tap on it reads.

import { html, useState } from "../../vendor/preact-htm.js";
import { Choice } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { size, useUnits, width } from "../shared/units.js";
import { Marks, touched } from "./marks.js";
import { Viewer } from "./viewer.js";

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
const OF_RELIEF = ["torch", "depth"];
const HINTS = {
  torch: "Drag the torch. Tap for the depth",
  depth: "Tap for the depth",
  contribution: "Orange right, yellow lower, blue left, green upper",
};
const GROUPS = {
  Cracks: ["crack", "speck", "flat line"],
  Spalls: ["spall"],
  Signs: ["exposed rebar", "rust", "efflorescence"],
};
const FINGER_PX = 24;

const groupOf = ({ kind, standing }) =>
  standing === "look-alike" ? "Look-alikes" : Object.keys(GROUPS).find((name) => GROUPS[name].includes(kind));

// With a `drawing`, as of a defect that is being added, its `points` and `caption` are shown and it gets each `tap`.
export function Inspector({ scan, selected, select, hidden, setHidden, grown, drawing }) {
  const units = useUnits();
  const layers = scan.is_photo ? PHOTO_LAYERS : LAYERS;
  const [layer, setLayer] = useState(Object.keys(layers)[0]);
  const [probe, setProbe] = useState(null); // Which tool was put where.
  const reading = useLoaded(probe && `/scans/${scan.id}/${probe.tool}`, { query: probe?.at, version: "once" });
  const visible = scan.entries.filter((entry) => !hidden[groupOf(entry)]);
  const groups = [...Object.keys(GROUPS), "Look-alikes"].filter((name) => scan.entries.map(groupOf).includes(name));
  if (grown.length) groups.push("Growth");

  const tap = (point, zoom) => {
    if (point[0] < 0 || point[1] < 0 || point[0] > scan.width_px - 1 || point[1] > scan.height_px - 1) return;
    if (drawing) return drawing.tap(point);
    const hit = touched(point, visible, FINGER_PX / zoom);
    const tool = OF_RELIEF.includes(layer) || hit?.kind === "spall" ? "depth" : "gauge";
    // From afar a finger is wider than the gauge's reach, so a tap on a crack is moved onto its line.
    const [x, y] = tool === "gauge" && hit?.onLine ? hit.onLine : point;
    select(hit?.id);
    setProbe({ tool, at: { x, y } });
  };
  const showLayer = (chosen) => {
    setLayer(chosen);
    setProbe(null);
  };

  let caption = HINTS[layer] ?? "Tap anywhere to measure";
  if (probe) caption = inWords(probe.tool, reading, units);
  if (drawing) caption = drawing.caption;
  const spot = probe?.tool === "depth" ? reading.value?.at : reading.value?.found_at;
  return html`
    <${Viewer} scan=${scan} layer=${layer} onTap=${tap} caption=${caption}
      legend=${layer === "depth" && scan.mm_per_px && html`<${DepthScale} id=${scan.id} />`}>
      <${Marks} scan=${scan} entries=${visible} selected=${selected} grown=${hidden.Growth ? [] : grown}
        drawn=${drawing?.points} spot=${!drawing && spot} />
    <//>
    <div class="strip">
      <${Choice} label="Layer" isPlain value=${layer} options=${Object.entries(layers)} onChange=${showLayer} />
      ${groups.map(
        (name) =>
          html`<button aria-pressed=${!hidden[name]} onClick=${() => setHidden({ ...hidden, [name]: !hidden[name] })}>${name}</button>`,
      )}
    </div>`;
}

function inWords(tool, { value, error }, units) {
  if (!value) return error?.message ?? "Measuring…";
  if (tool === "depth") {
    if (value.depth_mm == null) return "No depth can be read here";
    return `Here: about ${size(Math.abs(value.depth_mm), units, 1)} ${value.depth_mm < 0 ? "high" : "deep"}`;
  }
  if (!value.found_at) return value.caution ?? "No crack here";
  return `Here: ${width(value, units)} wide${value.caution ? `. Do not rely on this width. ${value.caution}` : ""}`;
}

function DepthScale({ id }) {
  const units = useUnits();
  const { value: shades } = useLoaded(`/scans/${id}/depth/scale`, { version: "once" });
  if (!shades) return null;
  const [first, last] = [shades[0].depth_mm, shades.at(-1).depth_mm];
  return html`<figure class="legend" aria-label="Depth scale">
    <div style=${{ background: `linear-gradient(to right, ${shades.map((shade) => shade.colour).join(", ")})` }} />
    <span>${size(-first, units, 0)} high</span>
    <span>${size((first + last) / 2, units, 0)}</span>
    <span>${size(last, units, 0)} deep</span>
  </figure>`;
}
