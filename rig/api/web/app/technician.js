// The rig itself: health, the doctor, and calibration as a wizard.

import { html, useState } from "../vendor/preact-htm.js";
import { call, url } from "./api.js";
import { Choice, Figures } from "./parts.js";
import { useLoaded, useRig } from "./state.js";

const ROUTINES = { focus: "1. Focus", lens: "2. Lens", scale: "3. Scale", light: "4. Light", daily: "Daily check" };
const SIGNS = { ok: "✓", warning: "!", fault: "✕" };

export function Technician() {
  const { health, role, revision, refresh, units, setUnits, fail } = useRig();
  const [trash] = useLoaded(() => call("GET", "/trash"), [revision]);
  const emptyTrash = () =>
    confirm(`Delete ${trash.length} scans for good?`) && call("DELETE", "/trash").then(refresh, fail);
  const figures = health && {
    State: health.status,
    "Scans left": health.scans_left,
    Rig: health.rig,
    Software: health.software,
  };
  return html`<div class="column narrow">
    <section class="card">
      <h1>This rig</h1>
      ${figures && html`<${Figures} of=${figures} />`}
      <div class="row">
        <${Choice} label="Units" value=${units} options=${{ mm: "Millimetres", in: "Inches" }} onChange=${setUnits} />
        ${trash?.length > 0 && html`<button onClick=${emptyTrash}>Empty the trash (${trash.length})</button>`}
        <a class="button" href="/docs">REST docs</a>
      </div>
    </section>
    ${["calibrate", "own"].includes(role) ? html`<${Wizard} /><${Doctor} />` : html`<p>Calibration and the doctor need a technician's token.</p>`}
  </div>`;
}

function useBusy() {
  const { fail } = useRig();
  const [busy, setBusy] = useState(false);
  const during = (work) => {
    setBusy(true);
    return work.catch(fail).finally(() => setBusy(false));
  };
  return [busy, during];
}

function Doctor() {
  const [checks, setChecks] = useState([]);
  const [busy, during] = useBusy();
  return html`<section class="card">
    <h2>Doctor</h2>
    <button disabled=${busy} onClick=${() => during(call("POST", "/doctor").then(setChecks))}>${busy ? "Checking…" : "Check everything"}</button>
    <ul class="list">
      ${checks.map(
        (check) => html`<li>
          <strong class=${check.state}>${SIGNS[check.state]} ${check.name}</strong> ${check.finding}
          ${check.remedy && html`<p class="faint">${check.remedy}</p>`}
        </li>`,
      )}
    </ul>
  </section>`;
}

function Wizard() {
  const { refresh } = useRig();
  const [prompt, setPrompt] = useState(null);
  const [busy, during] = useBusy();
  const start = (name) => during(call("POST", `/calibration/routines/${name}`).then(setPrompt));
  const cancel = () => during(call("DELETE", "/calibration/step").then(() => setPrompt(null)));
  const answer = (event) => {
    event.preventDefault();
    const fields = [...event.target.elements].filter((field) => field.name);
    const body = Object.fromEntries(
      fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]),
    );
    during(call("POST", `/calibration/step/${prompt.number}`, { body }).then(setPrompt).then(refresh));
  };
  if (!prompt || prompt.done) {
    return html`<section class="card">
      <h2>Calibration</h2>
      ${prompt && html`<p class="verdict ok" role="status">✓ ${prompt.instruction}</p>`}
      <div class="row">${Object.entries(ROUTINES).map(([name, label]) => html`<button disabled=${busy} onClick=${() => start(name)}>${label}</button>`)}</div>
    </section>`;
  }
  const figures = Object.fromEntries(
    Object.entries(prompt.figures).map(([name, value]) => [name.replaceAll("_", " "), value]),
  );
  return html`<form class="card" key=${prompt.number} onSubmit=${answer}>
    <h2>${ROUTINES[prompt.routine]}</h2>
    <p role="status">${prompt.instruction}</p>
    ${prompt.has_picture && html`<img class="picture" alt="What this step shows" src=${url("/calibration/picture", { step: prompt.number })} />`}
    ${Object.keys(figures).length > 0 && html`<${Figures} of=${figures} />`}
    ${Object.entries(prompt.questions).map(([name, question]) => html`<${Question} name=${name} ...${question} />`)}
    <div class="row">
      <button class="primary grow" disabled=${busy}>${busy ? "Working…" : "Continue"}</button>
      <button class="grow" type="button" disabled=${busy} onClick=${cancel}>Cancel</button>
    </div>
  </form>`;
}

function Question({ name, title, type, enum: choices, default: suggested }) {
  if (type === "boolean") return html`<label class="tick"><input type="checkbox" name=${name} />${title}</label>`;
  return html`<label>${title}
    ${
      choices
        ? html`<select name=${name}>${choices.map((choice) => html`<option value=${choice}>${choice}</option>`)}</select>`
        : html`<input type="number" name=${name} step=${type === "integer" ? 1 : "any"} defaultValue=${suggested} required />`
    }
  </label>`;
}
