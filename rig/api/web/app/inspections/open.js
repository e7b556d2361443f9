// What still wants doing before an inspection is issued.

import { html } from "../../vendor/preact-htm.js";
import { link } from "../shared/route.js";
import { count, dotted, scanName } from "../shared/words.js";

// Each has its `sort`, its `words`, and the `href` of where it is settled.
function looseEnds({ elements, gaps }) {
  const ofScan = (element, { id, spot, verdict, retaken_as, open }) => {
    const end = (sort, words, entry) => ({
      sort,
      words: `${dotted(scanName(id), element.name, spot)}: ${words}`,
      href: link(`/scans/${id}`, { entry }),
    });
    if (verdict === "unusable") return retaken_as ? [] : [end("to retake", "retake it")];
    if (open.length) return [end("to review", `review ${open.join(", ")}`, open[0])];
    return verdict === "review" ? [end("to review", "review it")] : [];
  };
  return [
    ...elements.flatMap((element) => element.scans.flatMap((scan) => ofScan(element, scan))),
    ...Object.entries(gaps).map(([id, words]) => ({
      sort: "damaged or unfinished",
      words,
      href: link(`/scans/${id}`),
    })),
  ];
}

const notLookedAt = ({ absent }) => absent.filter(({ state }) => state === "not looked at").length;

// Such as ["2 scans to review", "1 earlier defect not looked at"].
export function stillOpen(inspection) {
  const sorts = looseEnds(inspection).map(({ sort }) => sort);
  const ofScans = [...new Set(sorts)].map(
    (sort) => `${count(sorts.filter((each) => each === sort).length, "scan")} ${sort}`,
  );
  const unseen = notLookedAt(inspection);
  return unseen ? [...ofScans, `${count(unseen, "earlier defect")} not looked at`] : ofScans;
}

export const openCount = (inspection) => looseEnds(inspection).length + notLookedAt(inspection);

export function StillOpen({ inspection, linkTo }) {
  const unseen = notLookedAt(inspection);
  return html`<section class="card" aria-label="Still open">
    ${!openCount(inspection) && html`<p>Nothing needs a review or a retake.</p>`}
    ${looseEnds(inspection).map(({ words, href }) => html`<a class="button long" href=${href}>${words}</a>`)}
    ${unseen > 0 && html`<a class="button long" href=${linkTo("", { state: "not looked at" })}>${count(unseen, "earlier defect")} not looked at</a>`}
    ${inspection.elements.flatMap(({ name, cautions }) => cautions.map((caution) => html`<p class="faint">${dotted(name, caution)}</p>`))}
  </section>`;
}
