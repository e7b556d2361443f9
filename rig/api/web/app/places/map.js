// An element's overlapping scans, joined.

import { html } from "../../vendor/preact-htm.js";
import { LONG_WORK_MS, useLoaded, Waiting } from "../shared/loading.js";
import { Figures } from "../shared/parts.js";
import { allSizes } from "../shared/sizes.js";
import { useUnits } from "../shared/units.js";
import { capital, dotted } from "../shared/words.js";
import { Diagram, NamedShapes } from "./diagram.js";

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

function Sheet({ frames, cracks, spalls, signs }) {
  const units = useUnits();
  const corners = Object.values(frames).flat();
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const defects = [...cracks, ...spalls, ...signs];
  const shapes = defects.map(({ name, kind, lines_mm, outline_mm }) => {
    const lines = (lines_mm ?? [outline_mm]).filter((line) => line.length);
    return { name, kind, lines, closed: !lines_mm, at: lines[0]?.[lines[0].length >> 1] };
  });
  return html`<section class="card">
    <${Diagram} label="Defect map" box=${[left - 2, top - 2, width + 4, height + 4]}>
      ${(zoom) => html`
        ${Object.values(frames).map((frame) => html`<polygon points=${frame.join(" ")} fill="#8884" stroke="var(--line)" />`)}
        <${NamedShapes} shapes=${shapes.filter(({ at }) => at)} zoom=${zoom} />`}
    <//>
    ${defects.map(
      (defect) =>
        html`<${Figures} of=${{
          [capital(defect.kind)]: defect.name,
          ...allSizes(defect, units),
          Scans: defect.scans.length,
        }} />`,
    )}
  </section>`;
}
