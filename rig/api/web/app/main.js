// The frame of the page: the header, the rig's notices, and which screen is shown.

import { html, render, useEffect, useErrorBoundary } from "../vendor/preact-htm.js";
import { resumePress } from "./capture/press.js";
import { CaptureScreen } from "./capture/screen.js";
import { HistoryScreen } from "./history/screen.js";
import { TrashScreen } from "./history/trash.js";
import { DefectScreen } from "./inspections/defect.js";
import { DrawingScreen } from "./inspections/drawings.js";
import { InspectionsScreen } from "./inspections/list.js";
import { InspectionScreen } from "./inspections/screen.js";
import { pair, Unpaired } from "./pairing.js";
import { ElementScreen } from "./places/element.js";
import { MapScreen } from "./places/map.js";
import { NextPinScreen, ScanPinScreen } from "./places/pin.js";
import { StructureScreen, StructuresScreen } from "./places/structures.js";
import { RigScreen } from "./rig/screen.js";
import { ScanScreen } from "./scan/screen.js";
import { request } from "./shared/http.js";
import { Message } from "./shared/messages.js";
import { Notice } from "./shared/parts.js";
import { link, match, useRoute } from "./shared/route.js";
import { followRig, useMay, useRig } from "./shared/state.js";
import { count } from "./shared/words.js";

const TABS = { Scan: "/", History: "/scans", Inspections: "/inspections", Structures: "/structures", Rig: "/rig" };
// A screen is given its pattern's parts, and `query`.
const SCREENS = [
  { pattern: "/", tab: "Scan", Screen: CaptureScreen },
  { pattern: "/here/pin", tab: "Scan", Screen: NextPinScreen },
  { pattern: "/scans", tab: "History", Screen: HistoryScreen },
  { pattern: "/scans/:id", tab: "History", Screen: ScanScreen },
  { pattern: "/scans/:id/pin", tab: "History", Screen: ScanPinScreen },
  { pattern: "/trash", tab: "History", Screen: TrashScreen },
  { pattern: "/inspections", tab: "Inspections", Screen: InspectionsScreen },
  { pattern: "/inspections/:id", tab: "Inspections", Screen: InspectionScreen },
  { pattern: "/inspections/:id/defects/:name", tab: "Inspections", Screen: DefectScreen },
  { pattern: "/inspections/:id/drawings/:drawingId", tab: "Inspections", Screen: DrawingScreen },
  { pattern: "/structures", tab: "Structures", Screen: StructuresScreen },
  { pattern: "/structures/:id", tab: "Structures", Screen: StructureScreen },
  { pattern: "/structures/:structureId/elements/:id", tab: "Structures", Screen: ElementScreen },
  { pattern: "/map", tab: "Structures", Screen: MapScreen },
  { pattern: "/rig", tab: "Rig", Screen: RigScreen },
  { pattern: ".*", Screen: NoSuchScreen },
];
const FEW_SCANS_LEFT = 100; // About a day's work.
const CLOCK_SILENCE_MS = 4000;

function App() {
  const state = useRig();
  const { hash, path, query } = useRoute();
  useTellingTime(state);
  if (state.link === "unpaired") return html`<main><${Unpaired} /></main>`;
  if (!state.health) {
    return html`<main><${Notice} heading="Looking for the rig…"><p>This tablet must be on the rig's Wi-Fi.</p><//></main>`;
  }
  const { pattern, tab, Screen } = SCREENS.find(({ pattern }) => match(pattern, path));
  return html`
    <${Header} health=${state.health} tab=${tab} />
    <${Notices} ...${state} hasCue=${Screen === CaptureScreen} />
    <main key=${path} data-shows=${hash}><${Contained}><${Screen} ...${match(pattern, path)} query=${query} /><//></main>
    <${Message} />`;
}

function Header({ health, tab }) {
  const mayOperate = useMay("operate");
  return html`<header>
    <strong>Concrete Rig</strong>
    ${health.simulated && html`<span class="badge">SIMULATED</span>`}
    ${!mayOperate && html`<span class="badge">View only</span>`}
    ${health.scans_left < FEW_SCANS_LEFT && html`<span class="badge">Room for ${count(health.scans_left, "scan")}</span>`}
    <nav>
      ${Object.entries(TABS).map(([name, path]) => html`<a href=${link(path)} aria-current=${name === tab ? "page" : null}>${name}</a>`)}
    </nav>
  </header>`;
}

function Notices({ link, stopping, running, health, hasCue }) {
  const notices = [
    link === "lost" && "The rig is out of reach. Check the Wi-Fi. Trying again…",
    link === "live" && stopping && "The rig is stopping.",
    ...health.problems,
  ].filter(Boolean);
  const isExposing = !hasCue && running.some((scan) => scan.hold_still);
  if (!notices.length && !isExposing) return null;
  return html`<aside class="notices" aria-label="The rig's notices" tabindex="0">
    ${isExposing && html`<p class="still" role="status">Hold still: the rig is scanning.</p>`}
    ${notices.map((notice) => html`<p key=${notice} role="status">${notice}</p>`)}
  </aside>`;
}

// A rig with no network has no date. A time that was sent again would be wrong, so each try reads the clock.
function useTellingTime({ link, health, version }) {
  const isWanted = useMay("operate") && link === "live" && !health.clock_trusted;
  useEffect(() => {
    if (isWanted) request("PUT", "/clock", { body: { now: new Date() }, silenceMs: CLOCK_SILENCE_MS }).catch(() => {});
  }, [isWanted, version]);
}

function Contained({ children }) {
  const [error] = useErrorBoundary((error) => console.error(error));
  if (!error) return children;
  return html`<${Notice} heading="This screen could not be shown">
    <p>The scans are safe on the rig, and what you typed is kept.</p>
    <button onClick=${() => location.reload()}>Reload</button>
  <//>`;
}

function NoSuchScreen() {
  return html`<${Notice} heading="There is no such page">
    <p>The link may have been cut short.</p>
    <a class="button" href=${link("/scans")}>Look in History</a>
  <//>`;
}

render(html`<${App} />`, document.body);
await pair();
followRig();
resumePress();
