import { call, pending } from "../api.js";
import { download } from "../files.js";
import {
  beliefsIn,
  useAction,
  useDebounced,
  useKept,
  useLatest,
  useListener,
  useOperation,
  useStudio,
} from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Change, Tally } from "../parts/change.jsx";
import { Badge, Dialog, Form, Item, Items, Message, Refused } from "../parts/common.jsx";
import { Editor } from "../parts/editor.jsx";
import { Impact } from "../parts/impact.jsx";
import { count, sourceName } from "../text.js";

const GROUPS = { Files: ["file"], "In the ledger": ["text", "including"], Included: ["included"], Packs: ["pack"] };
const MOST_BELIEFS_TRIED_UNASKED = 20_000;
const FATES = {
  file: "Saving loads the rules and writes the file.",
  aside: "Saving loads the rules into this branch alone, and leaves the file as it is.",
  text: "Saving loads the rules into the ledger. No file is written.",
  included: "Read only, since another file includes it. Name it on the command line to edit it.",
  including: "Read only, since it includes files. Name it on the command line to edit it.",
  pack: "Read only, since it is part of a pack.",
};

function Sources({ sources, chosen, drafts, onChoose }) {
  const [naming, setNaming] = useState(false);
  return (
    <Items as="nav" class="pane side scroll" aria-label="Sources">
      {Object.entries(GROUPS).map(([title, kinds]) => {
        const members = sources.filter((source) => kinds.includes(source.kind));
        return (
          members.length > 0 && [
            <h3>{title}</h3>,
            members.map(({ name }) => (
              <Item key={name} class="entry" title={name} current={name === chosen} onClick={() => onChoose(name)}>
                <span class="clip">{sourceName(name)}</span>
                {drafts.has(name) && <span class="dot" role="img" aria-label="unsaved" />}
              </Item>
            )),
          ]
        );
      })}
      <Item class="entry muted" onClick={() => setNaming(true)}>
        + New text
      </Item>
      {naming && (
        <Dialog title="A new text" onClose={() => setNaming(false)}>
          <p class="muted">It is kept in the ledger, under this name.</p>
          <Form class="row" onSubmit={({ name }) => (setNaming(false), onChoose(name.trim()))}>
            <input name="name" class="grow" aria-label="Name" required maxLength={200} pattern=".*\S.*" />
            <button class="primary">Create</button>
          </Form>
        </Dialog>
      )}
    </Items>
  );
}

function Problems({ problems, onPick }) {
  if (!problems) return <p class="muted">Checking…</p>;
  if (!problems.length) return <p class="muted">None.</p>;
  return (
    <Items class="stack tight">
      {problems.map(({ severity, message, hint, location, here }) => (
        <Item class={`problem ${severity}`} onClick={() => here && onPick({ ...location })}>
          <span class="muted small">
            {severity}
            {location && `, ${here ? "line " : `${sourceName(location.file)}:`}${location.line}`}
          </span>
          <span>
            <Message text={message} />
          </span>
          {hint && (
            <span class="muted">
              <Message text={hint} />
            </span>
          )}
        </Item>
      ))}
    </Items>
  );
}

/** What saving `text` would change. Trying it can call a model or take long, and then waits until it is asked for. */
function Trial({ name, text, sound }) {
  const { branch, overview } = useStudio();
  const [asked, setAsked] = useState();
  const exporting = useAction();
  const free = !Object.keys(overview.models).length && beliefsIn(overview) <= MOST_BELIEFS_TRIED_UNASKED;
  const wanted = sound && (free || asked === text);
  const { data, error, loading } = useOperation("studio_impact", wanted && { name, text });
  const shown = useLatest(data);
  const current = data && !loading;
  useEffect(
    () => () => pending.forEach((task) => task.name === "studio_impact" && task.cancel().catch(Boolean)),
    [text],
  );
  const save = () => exporting.run(() => download("impact.xlsx", "studio_export_impact", { name, text, branch }));
  return (
    <section aria-label="Impact" class="stack tight">
      <div class="row">
        <h3 class="grow">If you save</h3>
        {sound && !wanted && <button onClick={() => setAsked(text)}>Show the impact</button>}
        {current && data.total > 0 && <button onClick={save}>Download xlsx</button>}
      </div>
      <Refused error={error ?? exporting.error} />
      {shown && !error && (free || wanted) && (
        <div class={current ? "" : "loading"} aria-busy={!current}>
          <Impact effect={shown} />
        </div>
      )}
    </section>
  );
}

/** `draft` is the user's text, with the version that it started from. It is absent until there is an edit. */
function Source({ name, draft, setDraft }) {
  const { branch, params } = useStudio();
  const [looked, setLooked] = useState(0);
  const [target, setTarget] = useState();
  const [comparing, setComparing] = useState(false);
  const [saving, formatting] = [useAction(), useAction()];
  const opened = useOperation("studio_source", { name }, looked);
  // What a save returns is newer than what was read before it.
  const [saved, setSaved] = useState();
  const read = useLatest(opened.data);
  const source = saved && saved.over === read ? saved.source : read;
  const text = draft?.text ?? source?.text;
  const editable = ["file", "text"].includes(source?.kind);
  const settled = useDebounced(text, 350);
  const checked = useOperation("studio_check", editable && settled !== undefined && { name, text: settled });
  const latest = useRef();
  latest.current = { text, read };
  const stale = draft && source && draft.version !== source.version;
  const button = useRef();

  useListener(window, "focus", () => setLooked(looked + 1));
  useListener(window, "keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !button.current?.checkVisibility()) return;
    event.preventDefault();
    button.current.click();
  });
  useEffect(() => void (Number(params.line) && setTarget({ line: Number(params.line) })), [params]);

  function edit(typed) {
    if (typed !== text)
      setDraft(typed === source.text ? undefined : { text: typed, version: draft?.version ?? source.version });
  }
  const save = (version) =>
    saving.run(async () => {
      try {
        const result = await call("studio_save", { name, text, version, branch });
        const typed = latest.current.text;
        setSaved({ source: result.source, over: latest.current.read });
        setDraft(typed === text ? undefined : { text: typed, version: result.source.version });
        return result.change;
      } finally {
        setLooked((old) => old + 1);
      }
    });
  const ask = (operation, args) => call(operation, { name, branch, ...args });
  const format = () =>
    formatting.run(async () => {
      const result = await call("studio_format", { name, text });
      if (latest.current.text === text) edit(result.text);
    });
  useEffect(formatting.clear, [text]);
  const discard = () => (setDraft(undefined), saving.clear());

  if (!source)
    return (
      <section class="pane">
        <Refused error={opened.error} />
      </section>
    );
  const problems = checked.data?.problems;
  const fresh = settled === text && !checked.loading;
  const fate = FATES[source.kind === "file" && !source.on_disk ? "aside" : source.kind];
  const sound = fresh && problems?.every((problem) => problem.severity !== "error");
  return (
    <>
      <section class="pane" aria-label="Editor">
        <div class="toolbar">
          <strong class="clip" title={name}>
            {sourceName(name)}
          </strong>
          <span class="muted small clip grow" title={fate}>
            {fate}
          </span>
          {editable && <button onClick={format}>Format</button>}
          {draft && <button onClick={discard}>Discard</button>}
          {editable && (
            <button
              ref={button}
              class="primary"
              title="Ctrl S"
              disabled={saving.busy || stale || (!draft && source.loaded)}
              onClick={() => save(draft?.version ?? source.version)}
            >
              {saving.busy ? "Saving…" : "Save"}
            </button>
          )}
        </div>
        {stale && !saving.busy && (
          <div class="notice warn row" role="alert">
            <span class="grow">
              This {source.on_disk ? "file has changed on disk" : "text has changed"} since you began to edit it.
            </span>
            <button onClick={() => setComparing(true)}>Show theirs</button>
            <button onClick={discard}>Take theirs</button>
            <button class="danger" onClick={() => save(source.version)}>
              Overwrite
            </button>
          </div>
        )}
        {!source.loaded && !draft && (
          <div class="notice warn row">
            <span class="grow">
              The branch has other rules or facts than this file, as after a rollback, a merge or an edit on disk. Save
              to load the file.
            </span>
            {source.branch_text && <button onClick={() => edit(source.branch_text)}>Edit the branch's text</button>}
          </div>
        )}
        <Refused error={opened.error ?? formatting.error} />
        <Editor
          key={editable}
          version={draft?.version ?? source.version}
          text={text}
          readOnly={!editable}
          problems={fresh ? problems : undefined}
          target={target}
          ask={ask}
          onChange={edit}
        />
        {comparing && (
          <Dialog title={`${sourceName(name)}, as it is now`} onClose={() => setComparing(false)}>
            <pre class="text" tabIndex={0}>
              {source.text}
            </pre>
          </Dialog>
        )}
      </section>
      <aside class="pane scroll pad stack" aria-label="Results">
        {editable && (
          <section aria-label="Problems" aria-live="polite">
            <h3>Problems {problems?.length > 0 && <span class="muted">{problems.length}</span>}</h3>
            {checked.error ? <Refused error={checked.error} /> : <Problems problems={problems} onPick={setTarget} />}
          </section>
        )}
        {editable && (draft || !source.loaded) && <Trial {...{ name, text, sound }} />}
        <section aria-label="What changed" aria-live="polite" class="stack tight">
          {saving.error && (
            <>
              <h3>Not saved</h3>
              <Refused error={saving.error} />
            </>
          )}
          {saving.result && !draft ? (
            <>
              <div class="row">
                <Badge tone="good">
                  {saving.result.revision ? `saved as revision ${saving.result.revision}` : "saved"}
                </Badge>
                <Tally change={saving.result} />
              </div>
              <Change change={saving.result} />
            </>
          ) : (
            !saving.error &&
            !draft && (
              <p class="muted">
                {editable
                  ? "Edit, and what would change appears here."
                  : `${count(text.trimEnd().split("\n").length, "line")}. The ledger keeps facts apart from rules, so they come last.`}
              </p>
            )
          )}
        </section>
      </aside>
    </>
  );
}

/** A proof names a file as the command line did, and the ledger names it by the path from its own folder. */
function linked(sources, file = "") {
  const tail = (path) => `/${path.replaceAll("\\", "/").replace(/^(\.{0,2}\/)+/, "")}`;
  const alike = ({ name }) => tail(name).endsWith(tail(file)) || tail(file).endsWith(tail(name));
  return (sources.find(({ name }) => name === file) ?? sources.find(alike))?.name;
}

export function Rules() {
  const { params, go, branch } = useStudio();
  const { data: listed, error } = useOperation("studio_sources", {});
  const data = useLatest(listed);
  const [kept, setKept] = useKept("drafts", []);
  const drafts = new Map(kept.filter((each) => each.branch === branch).map((each) => [each.name, each]));
  useListener(window, "beforeunload", (event) => kept.length > 0 && event.preventDefault());
  if (!data) return <Refused error={error} />;

  const chosen =
    (params.line && linked(data.sources, params.source)) ??
    params.source ??
    data.sources.find((source) => source.kind !== "pack")?.name ??
    "rules";
  const unsaved = [...new Set([chosen, ...drafts.keys()])];
  const fresh = unsaved.filter((name) => !data.sources.some((source) => source.name === name));
  const sources = [...data.sources, ...fresh.map((name) => ({ name, kind: "text" }))];
  return (
    <>
      <Sources {...{ sources, chosen, drafts }} onChoose={(source) => go("rules", { source })} />
      <Source
        key={`${branch} ${chosen}`}
        name={chosen}
        draft={drafts.get(chosen)}
        setDraft={(draft) =>
          setKept((old) => [
            ...old.filter((each) => each.branch !== branch || each.name !== chosen),
            ...(draft ? [{ ...draft, branch, name: chosen }] : []),
          ])
        }
      />
    </>
  );
}
