// An element's overlapping scans, joined.

import { html } from "../../vendor/preact-htm.js";
import { LONG_WORK_MS, useLoaded, Waiting } from "../shared/loading.js";
import { Figures } from "../shared/parts.js";
import { size, useUnits, widest } from "../shared/units.js";
import { dotted } from "../shared/words.js";

export function MapScreen({ query: { structure, element } }) {
  const query = { structure, element };
  const { value: sheets, error } = useLoaded("/map", { query, version: "once", silenceMs: LONG_WORK_MS });
  return html`<div class="column">
    <h1>${dotted(structure, element)}</h1>
    ${!sheets && html`<${Waiting} error=${error}>Joining the scans…<//>`}
    ${sheets?.length === 0 && html`<p>No scan of this element has a scale.</p>`}
    ${sheets?.[0]?.gaps.map((gap) => html`<p class="problem">${gap}</p>`)}
    ${sheets?.length > 1 && html`<p>These ${sheets.length} groups do not overlap. Let each scan share a quarter of the last.</p>`}
    ${sheets?.map((sheet) => html`<${Sheet} ...${sheet} />`)}
  </div>`;
}

function Sheet({ frames, cracks, spalls }) {
  const units = useUnits();
  const corners = Object.values(frames).flat();
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const middle = ({ points_mm }) => points_mm[points_mm.length >> 1];
  return html`<section class="card">
    <svg class="sheet" viewBox="${left - 2} ${top - 2} ${width + 4} ${height + 4}" role="img" aria-label="Defect map">
      <g class="marks">
        ${Object.values(frames).map((frame) => html`<polygon points=${frame.join(" ")} fill="#8882" stroke="var(--line)" />`)}
        ${spalls.map((spall) => html`<polygon points=${spall.outline_mm.join(" ")} fill="#cc79c8" />`)}
        ${cracks.map((crack) => html`<polyline points=${crack.points_mm.join(" ")} stroke="var(--defects)" stroke-width="3" />`)}
      </g>
      ${cracks.map((crack, index) => html`<text x=${middle(crack)[0]} y=${middle(crack)[1]} dx="0.7em" dy="-0.5em" font-size=${Math.max(width / 45, height / 20)} fill="currentColor">J${index + 1}</text>`)}
    </svg>
    ${cracks.map(
      (crack, index) =>
        html`<${Figures} of=${{
          Crack: `J${index + 1}`,
          Length: size(crack.length_mm, units, 0),
          Widest: widest(crack, units),
          Scans: crack.scans.length,
        }} />`,
    )}
  </section>`;
}
