import { call, setToken } from "./api.js";
import { Studio, useListener, useStudio } from "./hooks.js";
import { render, useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "./libraries.js";
import { useBranches, useLive } from "./live.js";
import { Busy } from "./parts/busy.jsx";
import { Dialog, Empty, Form, Refused } from "./parts/common.jsx";
import { Upload } from "./parts/upload.jsx";
import { classes, isRun } from "./text.js";
import { Beliefs } from "./views/beliefs.jsx";
import { Calls } from "./views/calls.jsx";
import { Chat } from "./views/chat.jsx";
import { Council } from "./views/council.jsx";
import { Dependencies } from "./views/dependencies.jsx";
import { Document } from "./views/document.jsx";
import { Rules } from "./views/rules.jsx";
import { Timeline } from "./views/timeline.jsx";

const VIEWS = {
  beliefs: ["Beliefs", Beliefs],
  rules: ["Rules", Rules],
  dependencies: ["Dependencies", Dependencies],
  timeline: ["Timeline", Timeline],
  calls: ["Calls", Calls],
  document: ["Document", Document],
  chat: ["Chat", Chat],
  council: ["Council", Council],
};

const KEYS = [
  ["1 to 8", "Go to a view"],
  ["/", "Search, or type in the view's main field"],
  ["t", "Tell a fact"],
  ["e", "Explain an atom"],
  ["↑ ↓ Home End", "Move in a list, a table or a proof"],
  ["← →", "Close and open a step of a proof"],
  ["Ctrl S", "Save the rules"],
  ["Ctrl Space", "Complete a name in the rules"],
  ["F8", "Go to the next problem in the rules"],
  ["Esc", "Leave a field"],
  ["?", "Show these keys"],
];

function readAddress() {
  const [name, query] = location.hash.slice(1).split("?");
  return {
    hash: location.hash,
    view: Object.hasOwn(VIEWS, name) ? name : "beliefs",
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}

function address(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value != null && value !== ""));
  return `#${view}${query.size ? `?${query}` : ""}`;
}

function useTheme() {
  const system = useRef(matchMedia("(prefers-color-scheme: dark)")).current;
  const [dark, setDark] = useState(system.matches);
  const [chosen, setChosen] = useState(localStorage.getItem("theme"));
  useListener(system, "change", () => setDark(system.matches));
  const theme = chosen ?? (dark ? "dark" : "light");
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme), [theme]);
  function toggle() {
    localStorage.setItem("theme", theme === "dark" ? "light" : "dark");
    setChosen(localStorage.getItem("theme"));
  }
  return [theme, toggle];
}

/** A hidden view keeps its drafts, and sees no revision until it is shown again. */
function Kept({ name, studio }) {
  const [title, View] = VIEWS[name];
  const seen = useRef();
  const [error, retry] = useErrorBoundary(console.error);
  seen.current = studio ?? seen.current;
  return (
    seen.current && (
      <main class={`view ${name}`} hidden={!studio} aria-label={title}>
        <Studio.Provider value={seen.current}>
          {error ? (
            <Empty title="This view has a bug">
              {error.message} <button onClick={retry}>Try again</button>
            </Empty>
          ) : (
            <View />
          )}
        </Studio.Provider>
      </main>
    )
  );
}

function BranchChoice() {
  const { branch, branches, switchTo } = useStudio();
  const names = [...new Set([...Object.keys(branches).filter((name) => !isRun(name)), branch])];
  return (
    <select aria-label="Branch" value={branch} onChange={(event) => switchTo(event.target.value)}>
      {names.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Shell({ first, served }) {
  const [{ hash, view, params }, setPlace] = useState(readAddress);
  const [branch, switchTo] = useState(first);
  const [theme, toggleTheme] = useTheme();
  const [helping, setHelping] = useState(false);
  const live = useLive(branch);
  const branches = useBranches(branch, live.revision);
  const [uploads, upload] = useState([]);
  const visited = useRef({}).current;
  visited[view] = params;

  function go(name, wanted = visited[name]) {
    location.hash = address(name, wanted);
    setPlace(readAddress());
  }
  useListener(window, "hashchange", () => location.hash !== hash && setPlace(readAddress()));
  useEffect(() => void (document.title = `${VIEWS[view][0]} · Tenet studio`), [view]);
  useEffect(() => void sessionStorage.setItem("branch", branch), [branch]);
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  useListener(window, "dragover", (event) => hasFiles(event) && event.preventDefault());
  useListener(window, "drop", (event) => {
    if (!hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    upload([...uploads, ...event.dataTransfer.files]);
  });
  useListener(window, "keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.target.closest("input:not([type=checkbox]), textarea, select, .cm-editor")) {
      return void (event.key === "Escape" && event.target.blur());
    }
    const focus = (key) => document.querySelector(`main:not([hidden]) [data-key="${key}"]`)?.focus();
    const named = /^[1-9]$/.test(event.key) && Object.keys(VIEWS)[event.key - 1];
    if (named) go(named);
    else if (event.key === "?") setHelping(true);
    else if (event.key === "/") focus("/");
    else if (event.key === "t" || event.key === "e") {
      go("beliefs");
      setTimeout(focus, 0, event.key);
    } else return;
    event.preventDefault();
  });

  if (!live.overview) return live.error ? <Refused error={live.error} /> : <Empty title="Reading the ledger…" />;
  const studio = { ...live, branches, params, theme, go, switchTo, upload };
  const gone = live.error?.type === "input";
  return (
    <>
      <header class="bar">
        <span class="brand">
          <img src="static/icon.svg" alt="" width="20" height="20" /> Tenet
        </span>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([name, [title]]) => (
            <a key={name} href={address(name, visited[name])} aria-current={name === view ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <span
          class="ledger muted"
          title={live.overview.temporary ? "Start the studio with --db FILE to keep the ledger." : ""}
        >
          {live.overview.temporary ? "temporary ledger" : live.overview.ledger}
        </span>
        <Studio.Provider value={studio}>
          <BranchChoice />
        </Studio.Provider>
        <span class={classes("pulse", live.connected || "lost")} role="status">
          {live.connected ? `revision ${live.revision}` : gone ? "no branch" : "reconnecting…"}
        </span>
        <button class="quiet" onClick={toggleTheme} aria-label={`Use the ${theme === "dark" ? "light" : "dark"} theme`}>
          ◐
        </button>
        <button class="quiet" onClick={() => setHelping(true)} aria-label="Keys">
          ?
        </button>
      </header>
      {(gone || isRun(branch)) && (
        <div class="notice warn row" role="status">
          <span class="grow">
            {gone
              ? `The ledger no longer has the branch ${branch}.`
              : `${branch} holds one run alone. Your rules, data and council are on ${served}.`}
          </span>
          <button onClick={() => switchTo(served)}>Go to {served}</button>
        </div>
      )}
      <Busy />
      {uploads.length > 0 && (
        <Studio.Provider value={studio}>
          <Upload
            key={uploads[0]}
            file={uploads[0]}
            onClose={() => upload((old) => old.filter((file) => file !== uploads[0]))}
          />
        </Studio.Provider>
      )}
      {Object.keys(VIEWS).map((name) => (
        <Kept key={name} name={name} studio={name === view ? studio : null} />
      ))}
      {helping && (
        <Dialog title="Keys" onClose={() => setHelping(false)}>
          <dl class="pairs">
            {KEYS.map(([keys, meaning]) => [
              <dt>
                <kbd>{keys}</kbd>
              </dt>,
              <dd>{meaning}</dd>,
            ])}
          </dl>
          <p class="muted">
            Built with CodeMirror, Cytoscape.js and Preact:{" "}
            <a href="static/vendor/LICENSES.txt" target="_blank">
              licences
            </a>
            .
          </p>
        </Dialog>
      )}
    </>
  );
}

function App() {
  const [{ branch, served, error }, setStart] = useState({});
  async function start() {
    try {
      const { branches, current } = await call("branches");
      const last = sessionStorage.getItem("branch");
      setStart({ branch: Object.hasOwn(branches, last) ? last : current, served: current });
    } catch (error) {
      setStart({ error });
    }
  }
  useEffect(() => void start(), []);

  if (branch) return <Shell first={branch} served={served} />;
  if (error?.status !== 401) return <Refused error={error} />;
  return (
    <Empty title="This studio needs its token">
      <p>It is the value of TENET_TOKEN or --token. This tab keeps it until it is closed.</p>
      <Form class="row" onSubmit={({ token }) => (setToken(token.trim()), start())}>
        <input name="token" type="password" aria-label="Token" pattern="\s*[!-~]+\s*" required autofocus />
        <button class="primary">Open</button>
      </Form>
      {sessionStorage.getItem("token") && <p role="alert">That token is wrong.</p>}
    </Empty>
  );
}

render(<App />, document.body);
