// The doctor: its verdict, what is wrong, and the file for a bug report.

import { html, useState } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { ActionButton } from "../shared/fields.js";
import { useRig } from "../shared/state.js";
import { count } from "../shared/words.js";
import { Download } from "./download.js";
import { SIGNS } from "./standing.js";

export function Doctor() {
  const { calibration } = useRig();
  const calibrated = JSON.stringify([calibration.missing, calibration.last_check, Boolean(calibration.step)]);
  const [found, setFound] = useState({});
  const examine = async () => {
    setFound({});
    setFound({ calibrated, checks: await send("POST", "/doctor") });
  };
  // A verdict from before a calibration, or before a failed check, no longer holds.
  const [verdict, ...checks] = found.calibrated === calibrated ? found.checks : [];
  const passed = checks.filter((check) => check.state === "ok");
  return html`<section class="card" aria-label="Doctor">
    <h2>Doctor</h2>
    <p class="faint">It takes a test scan, so stand the rig on concrete and close the shroud.</p>
    <div class="row">
      <${ActionButton} busyLabel="Checking…" work=${examine}>Check everything<//>
      <${Download} path="/doctor/bundle.zip" busyLabel="Checking…">Save a file for a bug report<//>
    </div>
    ${
      verdict &&
      html`<p class="verdict ${verdict.state}" role="status">${SIGNS[verdict.state]} ${verdict.finding}</p>
        <${Checks} of=${checks.filter((check) => check.state !== "ok")} />
        <details><summary>${count(passed.length, "check")} passed</summary><${Checks} of=${passed} /></details>`
    }
  </section>`;
}

function Checks({ of }) {
  if (!of.length) return null;
  return html`<ul class="list">
    ${of.map(
      (check) => html`<li>
        <strong class=${check.state}>${SIGNS[check.state]} ${check.name}</strong> ${check.finding}
        ${check.remedy && html`<p class="faint">${check.remedy}</p>`}
      </li>`,
    )}
  </ul>`;
}
