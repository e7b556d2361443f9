// Small pieces that several screens use.

import { html } from "../vendor/preact-htm.js";
import { call, url } from "./api.js";
import { useRig } from "./state.js";
import { depth, gradeName, outcome, percent, size, VERDICTS, widest } from "./words.js";

export function Figures({ of }) {
  const known = Object.entries(of).filter(([, value]) => value != null);
  return html`<dl class="figures">${known.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function Choice({ label, value, options, onChange }) {
  return html`<label>${label}
    <select value=${value ?? ""} onChange=${(event) => onChange(event.target.value || null)}>
      ${Object.entries(options).map(([key, name]) => html`<option value=${key}>${name}</option>`)}
    </select>
  </label>`;
}

export function Result({ scan, children }) {
  const { units } = useRig();
  const [crack, spall] = [scan.widest, scan.deepest].map((id) => scan.entries.find((entry) => entry.id === id));
  const figures = {
    "Widest crack": crack && widest(crack, units),
    "Deepest spall": spall && depth(spall, units),
    [scan.grade?.standard ?? "Grade"]: gradeName(scan.grade),
  };
  const finest = scan.detection_limit_mm ? `, down to cracks of ${size(scan.detection_limit_mm, units)}` : "";
  const remarks = [
    [scan.grade?.reason, scan.no_grade_reason, ...(scan.grade?.cautions ?? [])].filter(Boolean).join(" "),
    scan.coverage && `Judged ${percent(scan.coverage)} of the frame${finest}.`,
    ...scan.notes,
  ];
  return html`<section class="card" aria-label="Result">
    <h2 class="verdict ${outcome(scan)}" role="status">${VERDICTS[outcome(scan)]}</h2>
    ${Object.values(figures).some(Boolean) && html`<${Figures} of=${figures} />`}
    ${scan.error && html`<p>${scan.error}</p>`}
    ${scan.standing_reason && html`<p>${scan.standing_reason}</p>`}
    ${scan.actions.length > 0 && html`<p><strong>${scan.actions.join(" ")}</strong></p>`}
    ${children}
    ${remarks.filter(Boolean).map((remark) => html`<p class="faint">${remark}</p>`)}
  </section>`;
}

export function Exports({ of }) {
  const { units, fail } = useRig();
  const kinds = {
    "report.pdf": "PDF report",
    "defects.csv": "CSV",
    "defects.dxf": "DXF",
    "evidence.zip": "Evidence ZIP",
  };
  const link = (kind) => url(`/exports/${kind}`, { ...of, units });
  // A drawing can be refused, and a failed download would not say why.
  const check = (kind) => kind === "defects.dxf" && call("GET", `/exports/${kind}`, { query: of }).catch(fail);
  return html`<div class="row">
    ${Object.entries(kinds).map(([kind, name]) => html`<a class="button" download href=${link(kind)} onClick=${() => check(kind)}>${name}</a>`)}
  </div>`;
}

// Values with their uncertainty along a line. `rows` are [x, value, uncertainty].
export function Plot({ label, rows, ends, format, dots }) {
  const top = 1.15 * Math.max(...rows.map(([, value, doubt]) => value + doubt), 1e-6);
  const [first, last] = [rows[0][0], rows.at(-1)[0]];
  const at = (x, y) => [62 + (250 * (x - first)) / (last - first || 1), 100 - (92 * Math.max(y, 0)) / top];
  const line = (lean) => rows.map(([x, value, doubt]) => at(x, value + lean * doubt));
  return html`<figure>
    <figcaption class="faint">${label}</figcaption>
    <svg class="plot" viewBox="0 0 320 120" role="img" aria-label=${label}>
      ${[0, top / 2, top].map(
        (y) => html`<line class="axis" x1="62" x2="312" y1=${at(first, y)[1]} y2=${at(first, y)[1]} />
          <text x="56" y=${at(first, y)[1] + 4} text-anchor="end">${format(y)}</text>`,
      )}
      <polygon class="band" points=${[...line(1), ...line(-1).reverse()].join(" ")} />
      <polyline class="line" points=${line(0).join(" ")} />
      ${dots && line(0).map(([x, y]) => html`<circle cx=${x} cy=${y} r="4" />`)}
      <text x="62" y="116">${ends[0]}</text><text x="312" y="116" text-anchor="end">${ends[1]}</text>
    </svg>
  </figure>`;
}
