// The rig itself: its health, and what a technician or its owner can do.

import { html, useState } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { ActionButton, Choice } from "../shared/fields.js";
import { Figures } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { chosenUnits, useUnits } from "../shared/units.js";
import { Tokens } from "./tokens.js";
import { Webhooks } from "./webhooks.js";
import { Wizard } from "./wizard.js";

const UNITS = { mm: "Millimetres", in: "Inches" };
const STATUSES = { ok: "Ready", degraded: "Needs attention" };
const SIGNS = { ok: "✓", warning: "!", fault: "✕" };

export function RigScreen() {
  const { health } = useRig();
  const [units, mayCalibrate, isOwner] = [useUnits(), useMay("calibrate"), useMay("own")];
  const figures = {
    State: STATUSES[health.status],
    "Scans left": health.scans_left,
    Rig: health.rig,
    Software: health.software,
  };
  return html`<div class="column narrow">
    <section class="card">
      <h1>This rig</h1>
      <${Figures} of=${figures} />
      <div class="row">
        <${Choice} label="Units on this tablet" value=${units} options=${Object.entries(UNITS)} onChange=${chosenUnits.set} />
        <a class="button" href=${link("/trash")}>Trash</a>
        <a class="button" href="/docs">REST docs</a>
      </div>
    </section>
    ${mayCalibrate ? html`<${Wizard} /><${Doctor} />` : html`<p>Calibration and the doctor need a technician's link.</p>`}
    ${isOwner && html`<${Tokens} /><${Webhooks} />`}
  </div>`;
}

function Doctor() {
  const [checks, setChecks] = useState([]);
  return html`<section class="card">
    <h2>Doctor</h2>
    <${ActionButton} busyLabel="Checking…" work=${() => send("POST", "/doctor").then(setChecks)}>Check everything<//>
    ${
      checks.length > 0 &&
      html`<ul class="list">
        ${checks.map(
          (check) => html`<li>
            <strong class=${check.state}>${SIGNS[check.state]} ${check.name}</strong> ${check.finding}
            ${check.remedy && html`<p class="faint">${check.remedy}</p>`}
          </li>`,
        )}
      </ul>`
    }
  </section>`;
}
