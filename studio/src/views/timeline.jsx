import { call } from "../api.js";
import { useAction, useLatest, useOffset, useOperation, useStudio } from "../hooks.js";
import { useEffect, useState } from "../libraries.js";
import { Change, Tally, headline } from "../parts/change.jsx";
import { Badge, Choice, Dialog, Empty, Form, Item, Items, Pager, Refused } from "../parts/common.jsx";
import { Conflicts } from "../parts/conflicts.jsx";
import { isRun, when } from "../text.js";

const PAGE = 30;
const ATOMS = 100;

function Branches({ onFork, onMerge }) {
  const { branch, branches, switchTo, go } = useStudio();
  const names = Object.keys(branches).filter((name) => name === branch || !isRun(name));
  return (
    <Items as="nav" class="pane side scroll" aria-label="Branches">
      <h3>Branches</h3>
      {names.map((name) => (
        <Item
          key={name}
          class="entry"
          title={name}
          current={name === branch}
          onClick={() => (switchTo(name), go("timeline", {}))}
        >
          <span class="clip">{name}</span>
          <span class="muted figure">{branches[name]}</span>
        </Item>
      ))}
      <Item class="entry muted" onClick={onFork}>
        + New branch
      </Item>
      {names.length > 1 && (
        <Item class="entry muted" onClick={() => onMerge(names.filter((name) => name !== branch))}>
          ⇢ Merge into {branch}
        </Item>
      )}
    </Items>
  );
}

function Fork({ at, onClose }) {
  const { branch, switchTo, go } = useStudio();
  const forking = useAction();
  const fork = ({ name }) =>
    forking.run(async () => {
      if (!name.trim()) throw new Error("A branch needs a name.");
      switchTo((await call("fork", { name: name.trim(), at, branch })).branch);
      go("timeline", {});
      onClose();
    });
  return (
    <Dialog title={`A new branch from revision ${at}`} onClose={onClose}>
      <Form class="row" onSubmit={fork}>
        <input name="name" class="grow" aria-label="Name" placeholder="trial" maxLength={200} required />
        <button class="primary" disabled={forking.busy}>
          Create
        </button>
      </Form>
      <Refused error={forking.error} />
    </Dialog>
  );
}

/** The preview of a change, and the button that makes it. */
function Confirm({ preview: { data, error, loading }, verb, operation, args, onClose, children }) {
  const { branch, go } = useStudio();
  const doing = useAction();
  const confirm = () =>
    doing.run(async () => {
      const { change } = await call(operation, { ...args, branch });
      if (change === null) throw new Error("A branch has changed meanwhile, and there is a new conflict.");
      go("timeline", {});
      onClose();
    });
  return (
    <>
      <div class="preview stack" aria-label="Preview">
        {children}
        {loading ? <p class="muted">Working it out…</p> : data && <Change change={data} />}
      </div>
      <Refused error={error ?? doing.error} />
      <div class="row end">
        <button onClick={onClose}>Cancel</button>
        <button class="primary" disabled={!data || loading || doing.busy} onClick={confirm}>
          {verb}
        </button>
      </div>
    </>
  );
}

function Rollback({ to, onClose }) {
  const { revision } = useStudio();
  const preview = useOperation("diff", { old: revision, new: to, limit: ATOMS });
  return (
    <Dialog title={`Roll back to revision ${to}`} onClose={onClose}>
      <p class="muted">This makes a new revision, and erases nothing. Files stay as they are. It would change:</p>
      <Confirm preview={preview} verb="Roll back" operation="rollback" args={{ revision: to }} onClose={onClose} />
    </Dialog>
  );
}

function Merge({ others, onClose }) {
  const { branch, branches } = useStudio();
  const [other, setOther] = useState(others[0]);
  const [choices, setChoices] = useState({});
  const { data, ...state } = useOperation("studio_merge", { other, choices, preview: true }, branches[other]);
  const conflicts = useLatest(data)?.conflicts ?? [];
  const preview = { ...state, data: data?.merged_at ? null : data?.change };
  return (
    <Dialog title={`Merge into ${branch}`} onClose={onClose} wide>
      <label class="row">
        Take in what changed on
        <select value={other} onChange={(event) => setOther(event.target.value)}>
          {others.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <Confirm preview={preview} verb="Merge" operation="studio_merge" args={{ other, choices }} onClose={onClose}>
        {data?.merged_at && (
          <p>
            Revision {data.merged_at} has already merged all of {other}, and a rollback does not undo that. To have
            those changes again, roll back to revision {data.merged_at}.
          </p>
        )}
        <Conflicts {...{ conflicts, choices }} names={{ mine: branch, theirs: other }} onChange={setChoices} />
      </Confirm>
    </Dialog>
  );
}

function Revision({ entry, onFork, onRollback }) {
  const { revision: head } = useStudio();
  const [against, setAgainst] = useState("parent");
  const [offset, setOffset] = useOffset(`${entry.revision} ${against}`);
  const past = entry.revision !== head;
  const [operation, range] =
    against === "head" && past
      ? ["diff", { old: entry.revision, new: head }]
      : ["studio_revision", { revision: entry.revision, branch: undefined }];
  const { data, error, loading } = useOperation(operation, { ...range, limit: ATOMS, offset });
  return (
    <section class="pane" aria-label="Revision">
      <div class="toolbar">
        <strong>Revision {entry.revision}</strong>
        <span class="grow">{past || <Badge tone="accent">head</Badge>}</span>
        <button onClick={onFork}>Branch from here</button>
        {past && <button onClick={onRollback}>Roll back to here</button>}
      </div>
      <div class="scroll pad stack">
        <div>
          <h2>{headline(entry)}</h2>
          <p class="muted">
            {entry.author}, {new Date(entry.time).toLocaleString()}
          </p>
        </div>
        {past && (
          <Choice
            label="Compare"
            options={{ parent: "What it changed", head: "What has changed since" }}
            value={against}
            onChange={setAgainst}
          />
        )}
        <Refused error={error} />
        <div class={loading ? "loading" : ""}>{data && <Change change={data} offset={offset} />}</div>
      </div>
      {data && (
        <Pager offset={offset} size={ATOMS} total={Math.max(...Object.values(data.totals))} onChange={setOffset} />
      )}
    </section>
  );
}

export function Timeline() {
  const { params, go, branch, revision: head } = useStudio();
  const [offset, setOffset] = useOffset(branch);
  const [dialog, setDialog] = useState({});
  const including = /^\d{1,15}$/.test(params.revision) ? Number(params.revision) : undefined;
  const { data, error, loading } = useOperation("studio_log", { limit: PAGE, offset, including });
  const turn = (to) => (setOffset(to), go("timeline", {}));
  const close = () => setDialog({});
  useEffect(close, [params]);
  const chosen = params.revision ? data?.revisions.find((entry) => entry.revision === including) : data?.revisions[0];
  return (
    <>
      <Branches onFork={() => setDialog({ fork: head })} onMerge={(others) => setDialog({ others })} />
      <section class="pane" aria-label="Revisions">
        <Refused error={error} />
        {params.revision && data && !loading && !chosen && (
          <div class="notice warn">
            {branch} has no revision {params.revision}.
          </div>
        )}
        {data?.revisions.length === 0 && (
          <Empty title="No revisions yet">
            <p>Each change to facts or rules is a revision, which you can compare and roll back to.</p>
          </Empty>
        )}
        {data?.revisions.length > 0 && (
          <Items class="scroll list rail">
            {data.revisions.map((entry) => (
              <Item
                key={entry.revision}
                class="entry tall"
                current={entry === chosen}
                onClick={() => go("timeline", { revision: entry.revision })}
              >
                <span class="knot">{entry.revision}</span>
                <span class="grow">
                  <span class="clip">{headline(entry)}</span>
                  <span class="muted small">
                    {entry.author}, {when(entry.time)}
                  </span>
                </span>
                <Tally change={entry} />
              </Item>
            ))}
          </Items>
        )}
        {data && <Pager offset={data.offset} size={PAGE} more={data.more} onChange={turn} />}
      </section>
      {chosen && (
        <Revision
          entry={chosen}
          onFork={() => setDialog({ fork: chosen.revision })}
          onRollback={() => setDialog({ to: chosen.revision })}
        />
      )}
      {"fork" in dialog && <Fork at={dialog.fork} onClose={close} />}
      {"to" in dialog && <Rollback to={dialog.to} onClose={close} />}
      {dialog.others && <Merge others={dialog.others} onClose={close} />}
    </>
  );
}
