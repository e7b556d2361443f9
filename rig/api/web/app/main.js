// Pairing, the header, and which screen is shown.

import { html, render, useEffect, useState } from "../vendor/preact-htm.js";
import { call, listen } from "./api.js";
import { Capture } from "./capture.js";
import { History } from "./history.js";
import { ElementMap } from "./map.js";
import { ScanScreen } from "./scan.js";
import { Rig, useRemembered } from "./state.js";
import { Technician } from "./technician.js";

const TABS = { "": "Scan", scans: "History", rig: "Rig" };

async function pair() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", "#/"); // Out of the address bar, and out of the history.
  const { role } = await call("POST", "/session", { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  return role;
}

function Screen({ path: [tab, ...rest] }) {
  if (tab === "scans" && rest[0]) return html`<${ScanScreen} key=${rest[0]} id=${rest[0]} />`;
  if (tab === "scans") return html`<${History} />`;
  if (tab === "map") return html`<${ElementMap} structure=${rest[0]} element=${rest[1]} />`;
  return tab === "rig" ? html`<${Technician} />` : html`<${Capture} />`;
}

function App({ role }) {
  const [hash, setHash] = useState(location.hash);
  const [health, setHealth] = useState(null);
  const [standards, setStandards] = useState({});
  const [running, setRunning] = useState([]); // The last event of each scan that is under way.
  const [revision, setRevision] = useState(0); // Counts the times that what is on screen may have gone stale.
  const [online, setOnline] = useState(true);
  const [message, say] = useState(null);
  const [units, setUnits] = useRemembered("units", "mm");
  const refresh = () => setRevision((count) => count + 1);
  const fail = (error) => say({ text: error.message });

  useEffect(() => {
    addEventListener("hashchange", () =>
      location.hash.startsWith("#token=") ? location.reload() : setHash(location.hash),
    );
    call("GET", "/standards").then(setStandards, fail);
    const onEvent = (event) => {
      setRunning((all) =>
        [...all.filter(({ id }) => id !== event.id), event].filter(({ status }) => status === "running"),
      );
      if (event.status !== "running") refresh();
    };
    return listen(onEvent, (connected) => {
      setOnline(connected);
      setRunning([]);
      if (connected) refresh();
    });
  }, []);
  useEffect(() => {
    call("GET", "/health").then((answer) => {
      setHealth(answer);
      if (!answer.clock_trusted && role !== "view") call("PUT", "/clock", { body: { now: new Date() } }).catch(fail);
    }, fail);
  }, [revision]);

  const path = hash.slice(2).split("/").map(decodeURIComponent);
  const here = path[0] === "map" ? "scans" : path[0];
  const shared = { role, health, standards, running, revision, refresh, units, setUnits, say, fail };
  return html`<${Rig.Provider} value=${shared}>
    <header>
      <strong>Concrete Rig</strong>
      ${health?.simulated && html`<span class="badge">SIMULATED</span>`}
      ${health?.scans_left < 100 && html`<span class="badge">${health.scans_left} scans left</span>`}
      <nav>
        ${Object.entries(TABS).map(([tab, name]) => html`<a href="#/${tab}" aria-current=${tab === here ? "page" : null}>${name}</a>`)}
      </nav>
    </header>
    ${!online && html`<p class="notice" role="status">The rig is out of reach. Trying again…</p>`}
    ${health?.problems.map((problem) => html`<p class="notice" role="status">${problem}</p>`)}
    <main><${Screen} path=${path} /></main>
    ${message && html`<${Toast} ...${message} close=${() => say(null)} />`}
  <//>`;
}

function Toast({ text, undo, close }) {
  const undoAndClose = () => {
    close();
    undo();
  };
  return html`<div class="toast" role="alert">
    <span>${text}</span>
    ${undo && html`<button onClick=${undoAndClose}>Undo</button>`}
    <button onClick=${close}>Close</button>
  </div>`;
}

function Unpaired({ error }) {
  return html`<main><div class="card narrow">
    <h1>${error.status === 401 ? "Pair this tablet" : "No rig"}</h1>
    <p>${error.status === 401 ? "Point the tablet's camera at the QR code on the rig, or at the one that `rig pair` prints." : error.message}</p>
  </div></main>`;
}

pair().then(
  (role) => render(html`<${App} role=${role} />`, document.body),
  (error) => {
    addEventListener("hashchange", () => location.reload());
    render(html`<${Unpaired} error=${error} />`, document.body);
  },
);
