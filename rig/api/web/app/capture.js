// The first screen: aim, press Capture, hold still, read the result.

import { html, useEffect, useState } from "../vendor/preact-htm.js";
import { call, url } from "./api.js";
import { Result } from "./parts.js";
import { NOWHERE, Place } from "./place.js";
import { useLoaded, useRemembered, useRig } from "./state.js";
import { number, title, when } from "./words.js";

const HOLDING = ["queued", "meter", "R", "D", "L", "U", "A", "dark"];
const PREVIEW_MS = 60_000;

async function latestScan() {
  const { items } = await call("GET", "/scans", { query: { limit: 1 } });
  return items[0] && call("GET", `/scans/${items[0].id}`);
}

export function Capture() {
  const { role, running, revision, refresh, fail } = useRig();
  const [request, setRequest] = useRemembered("request", NOWHERE);
  const [aiming, setAiming] = useState(false);
  const [pressed, setPressed] = useState(false);
  // An earlier scan may still be analysed. The one under the lamps decides whether the rig may move.
  const exposing = running.find((event) => HOLDING.includes(event.step));
  const live = exposing ?? running.at(-1);
  const step = exposing?.step ?? (pressed ? "queued" : live?.step);
  const holding = HOLDING.includes(step);
  // The last scan is forgotten as soon as another starts, so that its verdict can never pass for the new one's.
  const [scan] = useLoaded(() => (step ? null : latestScan()), [revision, Boolean(step)]);
  // Without a type or exposure, the rig keeps those that the element has.
  const body = request.grading.element || request.grading.exposure ? request : { place: request.place };

  const capture = () => {
    setAiming(false);
    setPressed(true);
    call("POST", "/scans", { query: { wait: "captured" }, body })
      .catch(fail)
      .finally(() => setPressed(false));
  };
  useEffect(() => {
    if (step === "captured") navigator.vibrate?.(200);
  }, [step]);

  const differs =
    scan && JSON.stringify([scan.place, scan.grading]) !== JSON.stringify([request.place, request.grading]);
  const applyToLast = () => call("PATCH", `/scans/${scan.id}`, { body }).then(refresh, fail);
  return html`<div class="split">
    <div class="column">
      <h1 class="unseen">Scan</h1>
      ${step ? html`<${Cue} step=${step} holding=${holding} />` : aiming ? html`<${Preview} stop=${() => setAiming(false)} />` : html`<${Last} scan=${scan} />`}
    </div>
    <div class="column side">
      <button class="capture" disabled=${holding || role === "view"} onClick=${capture}>Capture</button>
      ${
        live
          ? html`<button onClick=${() => call("POST", `/scans/${live.id}/cancel`).catch(fail)}>Cancel</button>`
          : html`<button disabled=${role === "view"} aria-pressed=${aiming} onClick=${() => setAiming(!aiming)}>Live preview</button>`
      }
      ${
        scan &&
        !step &&
        html`<${Result} scan=${scan}>
          <p class="faint">${title(scan)}, ${when(scan.started_at)}</p>
          ${scan.captured && scan.status !== "running" && html`<a class="button primary" href="#/scans/${scan.id}">Inspect</a>`}
        <//>`
      }
      <${Place} startsAfresh value=${request} onChange=${(changes) => setRequest({ ...request, ...changes })}>
        <p class="faint">This carries over to each new scan.</p>
        ${differs && request !== NOWHERE && html`<button onClick=${applyToLast}>Also use for ${number(scan).toLowerCase()}</button>`}
      <//>
    </div>
  </div>`;
}

function Cue({ step, holding }) {
  const lit = (lamp) => step === lamp || step === "A" || step === "meter";
  return html`<div class="stage ${holding ? "still" : "free"}"><div class="cue">
    <strong role="status">${holding ? "Hold still" : "✓ You can move the rig"}</strong>
    ${
      holding
        ? html`<div class="lamps" aria-hidden="true">
            ${[..."RDLU"].map((lamp) => html`<span class=${lit(lamp) ? "on" : ""} style=${{ gridArea: lamp }}>${lamp}</span>`)}
          </div>`
        : html`<span>Analysing…</span>`
    }
  </div></div>`;
}

function Last({ scan }) {
  return html`<div class="stage">
    ${
      scan?.verdict
        ? html`<img alt="The last scan, with what was found" src=${url(`/scans/${scan.id}/files/preview.jpg`, { at: scan.reviews.length + scan.earlier.length })} />`
        : html`<p>Stand the rig on its feet, close the shroud, and press Capture.</p>`
    }
  </div>`;
}

function Preview({ stop }) {
  const { fail } = useRig();
  const [view, setView] = useState(null);
  useEffect(() => {
    let until = Date.now() + PREVIEW_MS;
    let best = 0;
    (async () => {
      while (Date.now() < until) {
        const next = await call("POST", "/preview");
        best = Math.max(best, next.sharpness);
        setView({ ...next, focus: Math.round((100 * next.sharpness) / (best || 1)) });
        await new Promise((resume) => setTimeout(resume, 150));
      }
    })()
      .catch((error) => error.status !== 409 && fail(error))
      .finally(() => until && stop());
    return () => {
      until = 0;
    };
  }, []);
  if (!view) return html`<div class="stage"><p>Metering…</p></div>`;
  const light = view.clipped > 0.02 ? "too bright" : view.brightness < 0.25 ? "too dark" : "good";
  return html`<div class="stage">
    <img alt="What the camera sees" src=${view.picture} />
    <span class="pill">Focus ${view.focus}% of best · Exposure ${light}</span>
  </div>`;
}
