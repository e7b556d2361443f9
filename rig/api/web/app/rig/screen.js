// The rig itself: its health, and what a technician or its owner can do.

import { html } from "../../vendor/preact-htm.js";
import { Choice } from "../shared/fields.js";
import { Figures } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { chosenUnits, useUnits } from "../shared/units.js";
import { Calibration } from "./calibration.js";
import { Doctor } from "./doctor.js";
import { Tokens } from "./tokens.js";
import { Webhooks } from "./webhooks.js";
import { Wizard } from "./wizard.js";

const UNITS = { mm: "Millimetres", in: "Inches" };
const STATUSES = { ok: "Ready", degraded: "Needs attention" };

export function RigScreen() {
  const { health, calibration } = useRig();
  const [units, mayCalibrate, isOwner] = [useUnits(), useMay("calibrate"), useMay("own")];
  const figures = {
    State: STATUSES[health.status],
    "Scans left": health.scans_left,
    Rig: health.rig,
    Software: health.software,
  };
  return html`<div class="column narrow">
    ${calibration.step && html`<${Wizard} step=${calibration.step} />`}
    <section class="card">
      <h1>This rig</h1>
      <${Figures} of=${figures} />
      <div class="row">
        <${Choice} label="Units on this tablet" value=${units} options=${Object.entries(UNITS)} onChange=${chosenUnits.set} />
        <a class="button" href=${link("/trash")}>Trash</a>
        <a class="button" href="/docs">REST docs</a>
      </div>
    </section>
    <${Calibration} />
    ${mayCalibrate && html`<${Doctor} />`}
    ${isOwner && html`<${Tokens} /><${Webhooks} />`}
  </div>`;
}
