// Calibration, a step at a time. The rig leads, and the page shows each step.

import { html, useState } from "../../vendor/preact-htm.js";
import { send, useAction } from "../shared/actions.js";
import { Form } from "../shared/fields.js";
import { Figures } from "../shared/parts.js";
import { Picture } from "../shared/pictures.js";
import { capital } from "../shared/words.js";

const ROUTINES = { focus: "1. Focus", lens: "2. Lens", scale: "3. Scale", light: "4. Light", daily: "Daily check" };

export function Wizard() {
  const [prompt, setPrompt] = useState(null);
  const [busy, run] = useAction();
  const step = (...action) => run(() => send(...action).then(setPrompt));
  const answer = (event) => {
    const fields = [...event.target.elements].filter((field) => field.name);
    const values = fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]);
    step("POST", `/calibration/step/${prompt.number}`, { body: Object.fromEntries(values) });
  };
  if (!prompt || prompt.done) {
    return html`<section class="card">
      <h2>Calibration</h2>
      ${prompt && html`<p class="verdict ok" role="status">✓ ${prompt.instruction}</p>`}
      <div class="row">
        ${Object.entries(ROUTINES).map(
          ([name, label]) =>
            html`<button disabled=${busy} onClick=${() => step("POST", `/calibration/routines/${name}`)}>${label}</button>`,
        )}
      </div>
    </section>`;
  }
  return html`<${Form} class="card" key=${prompt.number} onSubmit=${answer}>
    <h2>${ROUTINES[prompt.routine]}</h2>
    <p role="status">${prompt.instruction}</p>
    ${prompt.has_picture && html`<div class="picture"><${Picture} alt="What this step shows" path="/calibration/picture" /></div>`}
    <${Figures} of=${prompt.figures} />
    ${Object.entries(prompt.questions).map(([name, question]) => html`<${Question} name=${name} ...${question} />`)}
    <div class="row">
      <button class="primary grow" disabled=${busy}>${busy ? "Working…" : "Continue"}</button>
      <button class="grow" type="button" disabled=${busy} onClick=${() => step("DELETE", "/calibration/step")}>Cancel</button>
    </div>
  <//>`;
}

// The browser keeps to the schema's limits, so that nobody meets the rig's refusal, which names the field as a script does.
function Question({ name, title, type, enum: choices, default: suggested, minimum, exclusiveMinimum, maximum }) {
  if (type === "boolean") return html`<label class="tick"><input type="checkbox" name=${name} />${title}</label>`;
  const least = minimum ?? (exclusiveMinimum == null ? null : exclusiveMinimum + (type === "integer" ? 1 : 0.001));
  return html`<label>${title}
    ${
      choices
        ? html`<select name=${name}>${choices.map((choice) => html`<option value=${choice}>${capital(choice)}</option>`)}</select>`
        : html`<input type="number" inputmode="decimal" name=${name} step=${type === "integer" ? 1 : "any"}
            min=${least} max=${maximum} defaultValue=${suggested} required />`
    }
  </label>`;
}
