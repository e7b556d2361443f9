// Small pieces that several screens show.

import { html } from "../../vendor/preact-htm.js";
import { depth, size, useUnits, widest } from "./units.js";
import { gradeName, OUTCOMES, outcome, percent } from "./words.js";

export function Figures({ of }) {
  const known = Object.entries(of).filter(([, value]) => value != null);
  if (!known.length) return null;
  return html`<dl class="figures">${known.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export const Remarks = ({ of }) => of.filter(Boolean).map((remark) => html`<p class="faint">${remark}</p>`);

export function Result({ scan, changes, children }) {
  const units = useUnits();
  const [crack, spall] = [scan.widest, scan.deepest].map((id) => scan.entries.find((entry) => entry.id === id));
  const figures = {
    "Widest crack": crack && widest(crack, units),
    "Deepest spall": spall && depth(spall, units),
    [scan.grade?.standard ?? "Grade"]: gradeName(scan.grade),
  };
  const limit = size(scan.detection_limit_mm, units) ?? (scan.detection_limit_px && `${scan.detection_limit_px} px`);
  const finest = limit ? `, down to cracks of ${limit}` : "";
  const remarks = [
    [scan.grade?.reason, scan.no_grade_reason, ...(scan.grade?.cautions ?? [])].filter(Boolean).join(" "),
    scan.coverage && `Judged ${percent(scan.coverage)} of the frame${finest}.`,
    ...scan.notes,
  ];
  return html`<section class="card" aria-label="Result">
    <h2 class="verdict ${outcome(scan)}" aria-live="polite">${OUTCOMES[outcome(scan)]}</h2>
    <${Figures} of=${figures} />
    ${changes}
    ${scan.error && html`<p>${scan.error}</p>`}
    ${scan.standing_reason && html`<p>${scan.standing_reason}</p>`}
    ${scan.actions.length > 0 && html`<p><strong>${scan.actions.join(" ")}</strong></p>`}
    ${children}
    <${Remarks} of=${remarks} />
  </section>`;
}

// A screen with only one thing to say.
export function Notice({ heading, children }) {
  return html`<section class="card narrow"><h1>${heading}</h1>${children}</section>`;
}
