// The step of the calibration that is under way. It comes from the rig's state, so every tablet shows the same.

import { html, useEffect, useRef, useState } from "../../vendor/preact-htm.js";
import { Preview } from "../capture/preview.js";
import { send, useAction } from "../shared/actions.js";
import { AskFirst, Form } from "../shared/fields.js";
import { say } from "../shared/messages.js";
import { Figures } from "../shared/parts.js";
import { Picture } from "../shared/pictures.js";
import { link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { capital } from "../shared/words.js";

export function Wizard({ step }) {
  const [mayCalibrate, mayOperate] = [useMay("calibrate"), useMay("operate")];
  const [isAiming, setAiming] = useState(false);
  const [isSending, run] = useAction();
  const busy = isSending || step.working;
  const answer = (event) => {
    const fields = [...event.target.elements].filter((field) => field.name);
    const values = fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]);
    setAiming(false);
    run(async () => {
      const next = await send("POST", `/calibration/step/${step.number}`, { body: Object.fromEntries(values) });
      if (next.done) say(next.instruction);
    });
  };
  // The button that led here may have been far down the screen.
  const card = useRef();
  useEffect(() => {
    card.current.scrollIntoView({ block: "nearest" });
  }, [step.number]);
  return html`<section class="card wizard" ref=${card} aria-label="Calibration under way" data-step=${step.number}>
    <${Stages} ...${step} />
    <h2 class=${step.stages.length > 1 ? "unseen" : null}>${step.stages[step.stage]}</h2>
    <div class="column" role="status">
      ${step.problem && html`<p class="problem">${step.problem}</p>`}
      <p class="instruction ${step.failed ? "verdict fault" : ""}">${step.failed && "✕ "}${step.instruction}</p>
      ${step.still_needed && html`<p><strong>Still needed:</strong> ${step.still_needed}</p>`}
    </div>
    <${Figures} of=${step.figures} />
    ${
      mayCalibrate
        ? html`<${Form} key=${step.number} onSubmit=${answer}>
            ${Object.entries(step.questions).map(([name, question]) => html`<${Question} name=${name} ...${question} />`)}
            <div class="row">
              <button class="primary grow" disabled=${busy}>${busy ? "Working… Hold still" : "Continue"}</button>
              <button type="button" disabled=${busy} aria-pressed=${isAiming} onClick=${() => setAiming(!isAiming)}>
                Live preview
              </button>
            </div>
          <//>`
        : html`<p>Going on needs a technician's link.</p>`
    }
    ${isAiming && html`<${Preview} stop=${() => setAiming(false)} />`}
    ${
      step.picture_shows &&
      mayCalibrate &&
      !isAiming &&
      html`<figure class="picture">
        <${Picture} alt=${step.picture_shows} path="/calibration/picture" version=${step.number} />
        <figcaption class="faint" aria-hidden="true">${step.picture_shows}</figcaption>
      </figure>`
    }
    ${mayOperate && html`<div class="row"><${Cancel} /></div>`}
  </section>`;
}

// For the Scan screen, whose Capture the rig refuses meanwhile.
export function UnderWay() {
  const [{ calibration }, mayOperate] = [useRig(), useMay("operate")];
  if (!calibration.step) return null;
  return html`<section class="card" aria-label="Calibration under way">
    <h2>Calibrating: ${calibration.step.stages[calibration.step.stage]}</h2>
    <div class="row"><a class="button primary" href=${link("/rig")}>Go to it</a>${mayOperate && html`<${Cancel} />`}</div>
  </section>`;
}

function Cancel() {
  const question = "Cancel this calibration? What it has saved so far stays.";
  return html`<${AskFirst} question=${question} yes="Cancel it" no="Keep it" work=${() => send("DELETE", "/routine")}>
    Cancel calibration
  <//>`;
}

function Stages({ stages, stage }) {
  if (stages.length < 2) return null;
  return html`<ol class="path" aria-label="Stages">
    ${stages.map(
      (title, at) =>
        html`<li class=${at < stage ? "ok" : null} aria-current=${at === stage ? "step" : null}>${at < stage && "✓ "}${title}</li>`,
    )}
  </ol>`;
}

// The browser keeps to the schema's limits, so that nobody meets the rig's refusal, which names the field as a script does.
function Question({ name, title, type, enum: choices, default: suggested, ...limits }) {
  if (type === "boolean") {
    return html`<label class="tick"><input type="checkbox" name=${name} defaultChecked=${suggested} />${title}</label>`;
  }
  if (choices) {
    const options = choices.map((choice) => html`<option value=${choice}>${capital(choice)}</option>`);
    return html`<label>${title}<select name=${name}>${options}</select></label>`;
  }
  const { minimum, exclusiveMinimum, maximum, maxLength } = limits;
  if (type === "string") return html`<label>${title}<input name=${name} maxlength=${maxLength} /></label>`;
  const least = minimum ?? (exclusiveMinimum == null ? null : exclusiveMinimum + (type === "integer" ? 1 : 0.001));
  return html`<label>${title}
    <input type="number" inputmode="decimal" name=${name} step=${type === "integer" ? 1 : "any"}
      min=${least} max=${maximum} defaultValue=${suggested} required />
  </label>`;
}
