// All scans, with a search and filters.

import { html } from "../../vendor/preact-htm.js";
import { named, scannedNames } from "../places/form.js";
import { useStandards } from "../places/grading.js";
import { Choice, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { Picture } from "../shared/pictures.js";
import { link, replaceRoute } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { useUnits, widest } from "../shared/units.js";
import { capital, dotted, gradeName, OUTCOMES, origin, outcome, scanName, title } from "../shared/words.js";
import { Import } from "./import.js";
import { Progress } from "./progress.js";

const PAGE = 24;
const VERDICTS = { sound: "Sound", defects: "Defects", review: "To review", unusable: "Retake" };

export function HistoryScreen({ query: { search, structure, element, verdict, inspection, from, to, grade, pages } }) {
  const { damaged } = useRig();
  const mayOperate = useMay("operate");
  const { value: structures } = useLoaded("/structures");
  const filters = { search, structure, element, verdict, inspection, from, to, grade };
  const filter = (changes) => replaceRoute("/scans", { ...filters, ...changes });
  const chosen = named(structures, structure);
  const elements = new Set((chosen ? [chosen] : (structures ?? [])).flatMap((each) => scannedNames(each.elements)));
  const shownPages = Number(pages) || 1;

  return html`<div class="column">
    <h1 class="unseen">History</h1>
    <div class="row" role="search">
      <${Text} label="Search" type="search" placeholder="Number, place or note" value=${search} onChange=${(search) => filter({ search })} />
      <${Choice} label="Structure" none="Any" value=${structure} options=${scannedNames(structures)}
        onChange=${(structure) => filter({ structure, element: null })} />
      <${Choice} label="Element" none="Any" value=${element} options=${[...elements]} onChange=${(element) => filter({ element })} />
      <${Choice} label="Verdict" none="Any" value=${verdict} options=${Object.entries(VERDICTS)} onChange=${(verdict) => filter({ verdict })} />
    </div>
    <div class="row top">
      <${MoreFilters} filters=${filters} filter=${filter} />
      ${mayOperate && html`<${Import} structures=${structures} filters=${filters} />`}
      ${chosen && html`<a class="button" href=${link(`/structures/${chosen.id}`)}>Maps and exports</a>`}
      ${inspection && html`<button aria-pressed="true" onClick=${() => filter({ inspection: null })}>Of one inspection ✕</button>`}
      <a class="button" href=${link("/trash")}>Trash</a>
      ${Object.keys(damaged).map((id) => html`<a class="button danger" href=${link(`/scans/${id}`)}>${scanName(id)} is damaged</a>`)}
    </div>
    <${Progress} />
    <ul class="gallery" aria-label="Scans">
      <${Pages} filters=${filters} pages=${shownPages} showMore=${() => filter({ pages: shownPages + 1 })} />
    </ul>
  </div>`;
}

function MoreFilters({ filters: { from, to, grade }, filter }) {
  const grades = new Set(Object.values(useStandards()).flatMap((table) => table.grades));
  const chosen = dotted(from && `from ${from}`, to && `to ${to}`, grade);
  return html`<details class="card grow">
    <summary>${chosen ? capital(chosen) : "More filters"}</summary>
    <div class="row roomy">
      <${Text} label="From" type="date" value=${from} onChange=${(from) => filter({ from })} />
      <${Text} label="To" type="date" value=${to} onChange=${(to) => filter({ to })} />
      <${Choice} label="Grade" none="Any" value=${grade} options=${[...grades]} onChange=${(grade) => filter({ grade })} />
    </div>
  </details>`;
}

// Each page starts where the one before it ends, so all of them follow the rig.
function Pages({ filters, before, pages, showMore }) {
  const { value, previous, error } = useLoaded("/scans", { query: { ...filters, before, limit: PAGE } });
  const page = value ?? previous;
  if (!page) return html`<li class="wide"><${Waiting} error=${error} /></li>`;
  if (!page.items.length && !before) {
    return html`<li class="wide">${Object.values(filters).some(Boolean) ? "No scan matches." : "There are no scans yet."}</li>`;
  }
  const rest =
    pages > 1
      ? html`<${Pages} filters=${filters} before=${page.next} pages=${pages - 1} showMore=${showMore} />`
      : html`<li class="wide"><button onClick=${showMore}>Show more</button></li>`;
  return html`${page.items.map((scan) => html`<li key=${scan.id}><${ScanCard} scan=${scan} /></li>`)}${value?.next && rest}`;
}

function ScanCard({ scan }) {
  const width = widest(scan, useUnits());
  return html`<a class="card" href=${link(`/scans/${scan.id}`)}>
    <span class="thumb">
      ${scan.verdict && html`<${Picture} alt="" path="/scans/${scan.id}/files/thumbnail.jpg" version=${JSON.stringify(scan)} />`}
    </span>
    <strong>${title(scan)}</strong>
    <span class="verdict ${outcome(scan)}">${dotted(OUTCOMES[outcome(scan)], gradeName(scan.grade))}</span>
    ${width && html`<span>Widest crack ${width}</span>`}
    <span class="faint">${origin(scan)}</span>
  </a>`;
}
