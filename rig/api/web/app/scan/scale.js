// An imported picture's scale: where it came from, and giving it another.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { ActionButton, Choice, Form, Size } from "../shared/fields.js";
import { Cards } from "../shared/targets.js";
import { size, useUnits } from "../shared/units.js";

const BLANK = { points: null, way: "span", length_mm: null, distance_mm: null, mm_per_px: null };
const WAYS = {
  span: {
    name: "Two points",
    how: "Zoom in, and tap two marks on a rule or the ends of a known edge. Take them far apart, and near the damage.",
    field: ["length_mm", "Length between them"],
  },
  distance: {
    name: "The camera's distance",
    how: "From the lens to the middle of what the photo shows. The photo must be the camera's own, and not cropped.",
    field: ["distance_mm", "Distance"],
  },
  given: {
    name: "Size of a pixel",
    how: "For a picture that was taken square on, by a camera whose scale you know.",
    field: ["mm_per_px", "Size of a pixel"],
  },
};
const SOURCES = {
  rig: "From the rig's calibration",
  card: "From the card in the picture",
  span: "From two points",
  distance: "From the camera's distance",
  given: "As given",
};

// A scale is being given while its `points` are not null. A third tap moves the nearer of the two.
export function useScaling(scan) {
  const draft = useDraft(`/scans/${scan.id}/scale`, BLANK);
  const { points, way } = draft.values;
  const tap = (point) => {
    const away = ([x, y]) => Math.hypot(x - point[0], y - point[1]);
    const kept = points.length < 2 ? points : [away(points[0]) > away(points[1]) ? points[0] : points[1]];
    if (way === "span") draft.set({ points: [...kept, point] });
  };
  const caption = way === "span" ? "Tap two points a known length apart" : "";
  return { draft, drawing: points && { points: way === "span" ? points : [], tap, caption } };
}

const giveScale = (scan, body) => send("PUT", `/scans/${scan.id}/scale`, { body });

export function Scale({ scan, mayChange, draft }) {
  const units = useUnits();
  const isGiven = scan.given_mm_per_px || scan.given_span || scan.given_distance_mm;
  const { source, uncertainty, slant_deg } = scan.scale ?? {};
  const slant = slant_deg ? `, ${slant_deg.toFixed(0)}° off square` : "";
  const origin = source ? `${SOURCES[source]}, ±${(100 * uncertainty).toFixed(1)}%${slant}: ` : "";
  return html`<section class="card" aria-label="Scale">
    <h2>Scale</h2>
    <p>${scan.mm_per_px ? `${origin}${size(scan.mm_per_px, units, 3)} a pixel.` : "It has none, so sizes are in pixels, and cracks have no grade."}</p>
    ${
      mayChange &&
      scan.status !== "running" &&
      html`<div class="row">
        <button class=${scan.mm_per_px ? null : "primary"} onClick=${() => draft.set({ points: [] })}>
          ${scan.mm_per_px ? "Correct the scale" : "Give it a scale"}
        </button>
        ${isGiven && html`<${ActionButton} work=${() => giveScale(scan, {})}>Take back what was given<//>`}
      </div>`
    }
    ${source !== "card" && scan.is_photo && html`<p class="faint">Next time, lay our card in the photo. It gives the scale and the slant by itself.</p><${Cards} />`}
  </section>`;
}

export function GiveScale({ scan, draft }) {
  const { points, way } = draft.values;
  const [key, label] = WAYS[way].field;
  const value = { [key]: draft.values[key] };
  const body = way === "span" ? { span: { start: points[0], end: points[1], ...value } } : value;
  const options = Object.entries(WAYS).map(([way, { name }]) => [way, name]);
  return html`<${Form} class="card" aria-label="Give a scale" onSubmit=${() => draft.save(() => giveScale(scan, body))}>
    <h1>Give a scale</h1>
    <div class="row">
      <${Choice} label="By" options=${options} ...${draft.field("way")} />
      <${Size} key=${key} label=${label} required ...${draft.field(key)} />
    </div>
    <p class="faint">${WAYS[way].how} The picture is then analysed again, and its reviews stay.</p>
    <div class="row">
      <button class="primary grow" disabled=${draft.busy || (way === "span" && points.length < 2)}>
        ${draft.busy ? "Saving…" : "Save"}
      </button>
      <button type="button" class="grow" disabled=${draft.busy} onClick=${draft.discard}>Cancel</button>
    </div>
  <//>`;
}
