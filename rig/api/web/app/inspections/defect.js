// One defect of the register: its pictures, its history, and the engineer's word on it.

import { html, useRef, useState } from "../../vendor/preact-htm.js";
import { Drawing } from "../places/drawing.js";
import { useStandards } from "../places/grading.js";
import { grownIn, NEWS } from "../scan/changes.js";
import { Marks } from "../scan/marks.js";
import { Overrides } from "../scan/overrides.js";
import { Note, Reviewer, reviewer, WordFields } from "../scan/review.js";
import { Viewer } from "../scan/viewer.js";
import { send } from "../shared/actions.js";
import { SaveRow, Unsaved, useDraft } from "../shared/drafts.js";
import { AskFirst, Choice, Form, NOT_BLANK } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { Figures, Notice, Remarks } from "../shared/parts.js";
import { Plot } from "../shared/plot.js";
import { goTo, link } from "../shared/route.js";
import { allSizes, mainSize } from "../shared/sizes.js";
import { useStore } from "../shared/store.js";
import { size, useUnits } from "../shared/units.js";
import { dotted, gradeName, scanName } from "../shared/words.js";
import { Back, NoInspection } from "./frame.js";
import { useInspection } from "./loading.js";
import { defectPlace, isAbsent, stateInWords } from "./words.js";

const WORDS = ["width_mm", "depth_mm", "section_loss_percent", "grade", "severity", "action"];

export function DefectScreen({ id, name, query }) {
  const { inspection, error, path, mayChange, linkTo } = useInspection(id, { revision: query.revision });
  const units = useUnits();
  if (!inspection) return html`<${NoInspection} error=${error} />`;
  const back = html`<${Back} inspection=${inspection} revision=${query.revision} href=${linkTo("")} />`;
  const defect = [...inspection.defects, ...inspection.absent].find((each) =>
    [each.name, ...each.formerly].includes(name),
  );
  if (!defect) return html`<${Notice} heading="${name} is not in this register">${back}<//>`;

  const { kind, grade, state, formerly, runs_on, added } = defect;
  const element = inspection.elements.find((each) => each.id === defect.element_id);
  const drawing = element?.drawings.find((each) => each.id === defect.on_drawing?.drawing);
  const date = isAbsent(defect) ? defect.since.date : inspection.date;
  const figures = { Grade: gradeName(grade), ...allSizes(defect, units), Severity: defect.severity, Code: defect.code };
  const remarks = [
    grade?.reason,
    ...(grade?.cautions ?? []),
    ...defect.remarks,
    ...defect.notes,
    added && "A person added it.",
    runs_on && "It runs on beyond the scans.",
    formerly.length && `Formerly also ${formerly.join(", ")}.`,
  ];
  return html`<div class="split">
    <div class="column"><${Pictures} defect=${defect} date=${date} /></div>
    <div class="column side" role="region" aria-label="The defect" tabindex="0">
      ${back}
      <section class="card">
        <div><h1>${defect.name} ${kind}</h1><p class="faint">${defectPlace(defect)}</p></div>
        <p class=${NEWS.includes(state) ? state : null}>${stateInWords(defect, units)}</p>
        <${Figures} of=${figures} />
        <p><strong>${defect.action}</strong></p>
        <${Overrides} of=${defect.overrides} />
        <${Remarks} of=${[...new Set(remarks)]} />
      </section>
      ${mayChange && !isAbsent(defect) && html`<${Word} inspectionPath=${path} defect=${defect} grading=${element?.grading} />`}
      ${defect.history.length > 0 && html`<${History} defect=${defect} date=${date} />`}
      ${drawing && html`<section class="card"><h2>${drawing.title}</h2><${Drawing} drawing=${drawing} defects=${[defect]} /></section>`}
    </div>
  </div>`;
}

// Each scan that shows it at this visit, and the best of each earlier one.
function Pictures({ defect, date }) {
  const [chosen, choose] = useState(defect.shown_best.scan);
  const views = [
    ...defect.sightings.map((sighting) => ({ ...sighting, date })),
    ...defect.history.map(({ shown_best, visit }) => ({ ...shown_best, date: visit.date })).reverse(),
  ];
  const view = views.find((each) => each.scan === chosen) ?? views[0];
  const options = new Map(views.map((each) => [each.scan, dotted(each.date, scanName(each.scan))]));
  const { value: scan, error } = useLoaded(`/scans/${view.scan}`);
  const [isMarked, setMarked] = useState(true);

  let stage = html`<div class="stage"><p>${error?.message ?? "Loading the picture…"}</p></div>`;
  if (scan) {
    const entries = scan.entries.filter(({ id }) => views.some((each) => each.scan === scan.id && each.entry === id));
    const grown = grownIn(scan.id, defect);
    stage = html`<${Viewer} key=${scan.id} scan=${scan} layer=${scan.is_photo ? "fused" : "light-A"} label="${defect.name}. Pinch to zoom."
      caption=${dotted(defect.name, view.date, scan.simulated && "simulated", isMarked && grown.length && "red where it has grown")}>
      ${isMarked && html`<${Marks} scan=${scan} entries=${entries} grown=${grown} />`}
    <//>`;
  }
  return html`${stage}
    <div class="strip">
      <${Choice} label="Picture" isPlain value=${view.scan} options=${[...options]} onChange=${choose} />
      <button aria-pressed=${isMarked} onClick=${() => setMarked(!isMarked)}>Marks</button>
      <a class="button" href=${link(`/scans/${view.scan}`, { entry: view.entry })}>Its scan</a>
    </div>`;
}

// Only the values that were changed are sent, so every other keeps its author.
function Word({ inspectionPath, defect, grading }) {
  const path = `${inspectionPath}/defects/${defect.name}/reviews`;
  const grades = useStandards()[grading?.standard]?.grades;
  const said = (key) => [key, defect.overrides.find(({ what }) => what === key)?.value ?? null];
  const draft = useDraft(path, { ...Object.fromEntries(WORDS.map(said)), note: "" });
  const say = (word) => send("POST", path, { body: { ...word, by: reviewer.get().trim() } });
  const card = useRef();
  const save = async () => {
    if (!(await draft.save(say)) || !card.current) return;
    card.current.open = false; // What now stands is shown just above it.
    card.current.scrollIntoView({ block: "end" });
  };
  const { note } = draft.values;
  const isSigned = Boolean(useStore(reviewer).trim() && note.trim());
  const reject = async () => {
    await say({ decision: "reject", note });
    draft.discard();
    goTo(inspectionPath);
  };
  return html`<details class="card" ref=${card}>
    <summary>The engineer's word ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <div class="column">
      <${Form} aria-label="The engineer's word" onSubmit=${save}>
        <${WordFields} kind=${defect.kind} grades=${grades} draft=${draft} />
        <${Note} label="Why" required pattern=${NOT_BLANK} draft=${draft} />
        <${Reviewer} required pattern=${NOT_BLANK} />
        <${SaveRow} draft=${draft} />
      <//>
      <${AskFirst} key=${note} disabled=${!isSigned} question="Reject ${defect.name} in each scan that shows it?" yes="Reject"
        work=${reject}>It is no defect<//>
      ${!isSigned && html`<p class="faint">To reject it, first say why and give your name.</p>`}
    </div>
  </details>`;
}

function History({ defect, date }) {
  const units = useUnits();
  const visits = [
    ...defect.history.map((past) => ({ ...past, date: past.visit.date })),
    { ...defect, date, grade: gradeName(defect.grade) },
  ];
  const widths = visits.filter(({ max_width_mm }) => max_width_mm != null);
  return html`<section class="card" aria-label="History">
    <h2>History</h2>
    ${visits.map(
      (visit) => html`<p>
        <strong>${dotted(visit.date, visit.grade)}</strong><br />
        ${dotted(mainSize(visit, units), visit.length_mm && `${size(visit.length_mm, units, 0)} long`, visit.depth_mm && size(visit.area_mm2, units, 0, 2))}
      </p>`,
    )}
    ${
      widths.length > 1 &&
      html`<${Plot} label="Widest over time" dots format=${(mm) => size(mm, units)} ends=${[widths[0].date, widths.at(-1).date]}
        rows=${widths.map((each) => [Date.parse(each.date), each.max_width_mm, each.max_width_uncertainty_mm ?? 0])} />`
    }
  </section>`;
}
