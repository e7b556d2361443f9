// How the calibration stands, what can be started, and what that needs.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { ActionButton } from "../shared/fields.js";
import { useMay, useRig } from "../shared/state.js";
import { Targets } from "../shared/targets.js";
import { Download } from "./download.js";
import { Standing } from "./standing.js";

const ROUTINES = { wiring: "Wiring", focus: "Focus", lens: "Lens", scale: "Scale", light: "Light" };
const NEEDS = `To set up the rig you need the checkerboard and the crack card, printed at their true size, a rule, and a
  matt white or grey sheet that fills the picture. You can stop at any step, and go on later.`;

export function Calibration() {
  const [{ calibration }, mayCalibrate] = [useRig(), useMay("calibrate")];
  return html`<section class="card" aria-label="Calibration">
    <h2>Calibration</h2>
    <${Standing} ...${calibration} />
    ${mayCalibrate && !calibration.step && html`<${Choices} ...${calibration} />`}
    ${mayCalibrate ? html`<p class="faint">${NEEDS}</p>` : html`<p>Calibration and the doctor need a technician's link.</p>`}
    <${Targets} />
  </section>`;
}

function Choices({ missing, certificate }) {
  const isNew = missing.length > 0;
  return html`<div class="row">
      ${!isNew && html`<${Start} name="daily" class="primary">Daily check<//><${Start} name="card">Card check<//>`}
      <${Start} name="setup" class=${isNew ? "primary" : null}>Set up the rig<//>
      ${certificate && html`<${Download} path="/calibration/certificate.pdf">Certificate<//>`}
    </div>
    <details>
      <summary>One routine alone</summary>
      <div class="row">${Object.entries(ROUTINES).map(([name, title]) => html`<${Start} name=${name}>${title}<//>`)}</div>
    </details>`;
}

function Start({ name, children, ...rest }) {
  return html`<${ActionButton} work=${() => send("POST", `/calibration/routines/${name}`)} ...${rest}>${children}<//>`;
}
