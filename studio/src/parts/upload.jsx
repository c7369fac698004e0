// A data file: how it is read, what it would change, and loading it.
import { call } from "../api.js";
import { sendable } from "../files.js";
import { useAction, useDebounced, useOperation, useStudio } from "../hooks.js";
import { useEffect, useMemo, useState } from "../libraries.js";
import { sourceName } from "../text.js";
import { Dialog, Refused } from "./common.jsx";
import { Impact } from "./impact.jsx";

export const DATA_FILES = ".csv,.tsv,.xlsx,.json,.jsonl,.ndjson";
const TEXTS = { relation: "Relation", sheet: "Sheet", encoding: "Encoding", missing: "Missing values" };
const CHOICES = {
  decimal: ["Decimal mark", { point: ".", comma: "," }],
  dates: ["Dates", { "day first": "dmy", "month first": "mdy" }],
  header: ["Header row", { yes: true, no: false }],
};

function Options({ typed, onChange, open }) {
  const bind = (name) => ({ value: typed[name] ?? "", onInput: (e) => onChange({ ...typed, [name]: e.target.value }) });
  const [wanted, setWanted] = useState(false);
  useEffect(() => void (open && setWanted(true)), [open]);
  return (
    <details open={wanted} onToggle={(event) => setWanted(event.target.open)}>
      <summary>How to read it</summary>
      <div class="options">
        {Object.entries(TEXTS).map(([name, label]) => (
          <label class="field">
            {label} <input maxLength={200} {...bind(name)} />
          </label>
        ))}
        {Object.entries(CHOICES).map(([name, [label, values]]) => (
          <label class="field">
            {label}
            <select {...bind(name)}>
              <option value="">detect</option>
              {Object.keys(values).map((text) => (
                <option>{text}</option>
              ))}
            </select>
          </label>
        ))}
      </div>
    </details>
  );
}

function reading(typed) {
  const given = Object.entries(typed).filter(([, text]) => text.trim());
  const value = (name, text) => (name === "missing" ? text.split(/\s*,\s*/) : (CHOICES[name]?.[1][text] ?? text));
  return Object.fromEntries(given.map(([name, text]) => [name, value(name, text.trim())]));
}

function Reading({ file, onClose }) {
  const { branch, go } = useStudio();
  const [typed, setTyped] = useState({});
  const [edited, setEdited] = useState();
  const [declaring, setDeclaring] = useState(true);
  const loading = useAction();
  const settled = useDebounced(typed, 400);
  const asked = { file, reading: useMemo(() => reading(settled), [settled]) };
  const inferred = useOperation("studio_infer", asked);
  const declaration = edited ?? inferred.data?.declaration ?? "";
  const wanted = declaring ? declaration : "";
  const args = { ...asked, declaration: useDebounced(wanted, 300) };
  const ready = !inferred.loading && args.declaration === wanted && settled === typed;
  const tried = useOperation("studio_try_data", ready && args);
  const load = () =>
    loading.run(async () => {
      const { loaded } = await call("studio_load_data", { ...args, branch });
      go("beliefs", { predicate: loaded });
      onClose();
    });
  return (
    <>
      <div class="preview stack tight">
        {inferred.data?.replaces && <p>It takes the place of {sourceName(inferred.data.replaces)}.</p>}
        {inferred.data?.declaration && (
          <>
            <label class="row">
              <input type="checkbox" checked={declaring} onChange={() => setDeclaring(!declaring)} /> Declare its
              columns, as the text "relations of {file.name}"
            </label>
            <textarea
              class="mono"
              aria-label="Inferred relation"
              rows={Math.min(declaration.split("\n").length + 1, 10)}
              spellcheck={false}
              disabled={!declaring}
              value={declaration}
              onInput={(event) => setEdited(event.target.value)}
            />
          </>
        )}
        <Options typed={typed} onChange={setTyped} open={Boolean(tried.error)} />
        <Refused error={loading.error ?? tried.error} />
        {!ready || tried.loading ? <p class="muted">Reading…</p> : tried.data && <Impact effect={tried.data} />}
      </div>
      <div class="row end">
        <button onClick={onClose}>Cancel</button>
        <button class="primary" disabled={!ready || tried.loading || !tried.data || loading.busy} onClick={load}>
          Load
        </button>
      </div>
    </>
  );
}

export function Upload({ file, onClose }) {
  const { overview } = useStudio();
  const opening = useAction();
  useEffect(() => void opening.run(() => sendable(file, overview)), []);
  return (
    <Dialog title={`Load ${file.name}`} onClose={onClose} wide>
      <Refused error={opening.error} />
      {opening.result && <Reading file={opening.result} onClose={onClose} />}
    </Dialog>
  );
}
