// All scans: search, filters, import, and a structure's exports.

import { html, useRef, useState } from "../vendor/preact-htm.js";
import { call, url } from "./api.js";
import { Choice, Exports } from "./parts.js";
import { useLoaded, useRig } from "./state.js";
import { gradeName, outcome, title, VERDICTS, when, widest } from "./words.js";

const PAGE = 24;
const FILTERS = { "": "Any", sound: "Sound", defects: "Defects", review: "To review", unusable: "Retake" };

export function History() {
  const { revision, fail } = useRig();
  const [query, setQuery] = useState({});
  const list = (more) => call("GET", "/scans", { query: { limit: PAGE, ...query, ...more } });
  const [page, setPage] = useLoaded(list, [query, revision]);
  const [places] = useLoaded(() => call("GET", "/places"), [revision]);
  const showMore = () =>
    list({ before: page.next }).then((next) => setPage({ ...next, items: [...page.items, ...next.items] }), fail);
  const structures = { "": "Any", ...Object.fromEntries(Object.keys(places ?? {}).map((name) => [name, name])) };

  return html`<div class="column">
    <h1 class="unseen">History</h1>
    <div class="row">
      <label>Search <input type="search" maxlength="200" onInput=${(event) => setQuery({ ...query, search: event.target.value })} /></label>
      <${Choice} label="Structure" value=${query.structure} options=${structures} onChange=${(structure) => setQuery({ ...query, structure })} />
      <${Choice} label="Verdict" value=${query.verdict} options=${FILTERS} onChange=${(verdict) => setQuery({ ...query, verdict })} />
    </div>
    <${Import} />
    ${query.structure && html`<${Structure} name=${query.structure} elements=${places[query.structure] ?? []} />`}
    ${page?.items.length === 0 && html`<p>There are no such scans.</p>`}
    <ul class="gallery">${page?.items.map((scan) => html`<li key=${scan.id}><${Entry} scan=${scan} /></li>`)}</ul>
    ${page?.next && html`<button onClick=${showMore}>Show more</button>`}
  </div>`;
}

function Entry({ scan }) {
  const { units } = useRig();
  const facts = [widest(scan, units), gradeName(scan.grade)].filter(Boolean).join(" · ");
  return html`<a class="card" href="#/scans/${scan.id}">
    ${scan.verdict ? html`<img class="thumb" alt="" loading="lazy" src=${url(`/scans/${scan.id}/files/thumbnail.jpg`)} />` : html`<span class="thumb" />`}
    <strong>${title(scan)}</strong>
    <span class="verdict ${outcome(scan)}">${VERDICTS[outcome(scan)]}</span>
    ${facts && html`<span>${facts}</span>`}
    <span class="faint">${when(scan.started_at)}${scan.simulated ? " · simulated" : ""}</span>
  </a>`;
}

function Structure({ name, elements }) {
  const map = (element) => `#/map/${encodeURIComponent(name)}/${encodeURIComponent(element)}`;
  return html`<section class="card">
    <h2>${name}</h2>
    <${Exports} of=${{ structure: name }} />
    <div class="row">${elements.map((element) => html`<a class="button" href=${map(element)}>Map of ${element}</a>`)}</div>
  </section>`;
}

function Import() {
  const { refresh, say, fail } = useRig();
  const [busy, setBusy] = useState(false);
  const form = useRef();
  const send = async (event) => {
    event.preventDefault();
    const body = new FormData(form.current);
    const [first] = body.getAll("files");
    if (!body.get("mm_per_px")) body.delete("mm_per_px");
    setBusy(true);
    try {
      if (first.name.toLowerCase().endsWith(".zip")) {
        const archive = new FormData();
        archive.append("file", first);
        say({
          text: `${(await call("POST", "/evidence", { body: archive })).imported.length} new scans were imported.`,
        });
        refresh();
      } else {
        location.hash = `#/scans/${(await call("POST", "/scans/import", { query: { wait: true }, body })).id}`;
      }
    } catch (error) {
      fail(error);
    }
    setBusy(false);
  };
  return html`<details class="card">
    <summary>Import</summary>
    <form class="row" ref=${form} onSubmit=${send}>
      <label>A photo, a stack, five frames or an evidence ZIP <input type="file" name="files" multiple required /></label>
      <label>Millimetres a pixel, if known <input type="number" name="mm_per_px" step="any" min="0.001" /></label>
      <button class="primary" disabled=${busy}>${busy ? "Importing…" : "Import"}</button>
    </form>
  </details>`;
}
