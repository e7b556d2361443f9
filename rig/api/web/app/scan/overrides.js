// What people have put above the rig's values, each beside the rig's own.

import { html } from "../../vendor/preact-htm.js";
import { size, useUnits } from "../shared/units.js";
import { dotted, moment } from "../shared/words.js";

const asItIs = (value) => value;
const VALUES = {
  width_mm: ["Widest", size],
  length_mm: ["Length", (mm, units) => size(mm, units, 0)],
  step_mm: ["Step", (mm, units) => size(mm, units, 1)],
  depth_mm: ["Depth", (mm, units) => size(mm, units, 1)],
  across_mm: ["Across", (mm, units) => size(mm, units, 0)],
  area_mm2: ["Area", (mm2, units) => size(mm2, units, 0, 2)],
  section_loss_percent: ["Section loss", (percent) => `${percent}%`],
  grade: ["Grade", asItIs],
  severity: ["Severity", asItIs],
  action: ["Action", asItIs],
};

// What was said in one review stands together.
export function Overrides({ of: overrides }) {
  const units = useUnits();
  const said = ({ what, value, rigs_value }) => {
    const [name, inWords] = VALUES[what] ?? [what, asItIs];
    return html`<p><strong>${name}: ${inWords(value, units)}</strong>${rigs_value != null && ` (the rig: ${inWords(rigs_value, units)})`}</p>`;
  };
  const signature = ({ by, at, why }) => dotted(by, at && moment(at), why);
  return [...new Set(overrides.map(signature))].map(
    (signed) => html`<div class="word">
      ${overrides.filter((each) => signature(each) === signed).map(said)}
      <p class="faint">${signed}</p>
    </div>`,
  );
}
