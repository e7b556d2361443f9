// The calibration's parts, its last check and its certificate, each with a sign and a colour.

import { html } from "../../vendor/preact-htm.js";
import { moment } from "../shared/words.js";

export const SIGNS = { ok: "✓", warning: "!", fault: "✕" };

function parts(missing) {
  return missing.length
    ? ["fault", `Still to be measured: ${missing.join(", ")}`]
    : ["ok", "Lens, scale and light are measured"];
}

function lastCheck(check, doubt) {
  if (check && !check.passed) return ["fault", `Check failed, ${moment(check.at)}. ${doubt}`];
  if (doubt) return ["fault", doubt];
  if (!check) return ["warning", "Not checked against a known size"];
  return ["ok", `Check passed, ${moment(check.at)}`];
}

function certified(certificate) {
  if (!certificate) return ["warning", "No certificate yet. The card check gives one."];
  return {
    valid: ["ok", `Certified, ${moment(certificate.at)}`],
    failed: ["fault", `Card check failed, ${moment(certificate.at)}`],
    superseded: ["warning", "The certificate no longer holds. Do the card check."],
  }[certificate.standing];
}

export function Standing({ missing, last_check, doubt, certificate }) {
  const lines = [parts(missing), lastCheck(last_check, doubt), certified(certificate)];
  return html`<ul class="list" aria-label="How it stands" aria-live="polite">
    ${lines.map(([state, words]) => html`<li class="verdict ${state}">${SIGNS[state]} ${words}</li>`)}
  </ul>`;
}
