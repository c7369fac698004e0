import { useState } from "../libraries.js";
import { classes, number, printable, sourceName, when } from "../text.js";
import { Badge, Items } from "./common.jsx";
import { RuleLink, Term } from "./term.jsx";

const OPEN_STEPS = 40;
const TONES = {
  told: "accent",
  call: "violet",
  chosen: "violet",
  missing: "bad",
  failed: "bad",
  fell: "bad",
  violated: "bad",
  changed: "warn",
};
const QUOTING = ["derived", "chosen", "rule", "fell", "violated"];

const isProse = ({ kind, text }) => ["note", "rule", "violated", "conflict"].includes(kind) || text === "its rule";

/** The steps that start open: the nearest ones, each at the place where it is first met. */
function firstOpen(steps) {
  const queue = [["0", 0]];
  const [open, seen] = [new Set(), new Set()];
  for (const [path, place] of queue) {
    if (queue.length > OPEN_STEPS) break;
    if (seen.has(place) || !steps[place]) continue;
    seen.add(place);
    open.add(path);
    queue.push(...steps[place].children.map((child, n) => [`${path}.${n}`, child]));
  }
  return open;
}

function note({ kind, note, details }) {
  // The badge says the kind already.
  if (kind !== "told" || !details.sources) return note.replace(/^fell\b/, "");
  const told = ({ source, revision, author, time }) =>
    [source !== "told" && `in ${sourceName(source)}`, revision && `revision ${revision}, ${author}, ${when(time)}`]
      .filter(Boolean)
      .join(", ");
  return details.sources.map(told).join("; ");
}

function Step({ steps, place, path, isOpen, toggle, onPick }) {
  const step = steps[place];
  if (!step) return <li class="muted">The proof goes on. Open the atom above to follow it.</li>;
  const open = step.children.length > 0 ? isOpen(path) : undefined;
  const pick = () => (step.atom && path !== "0" ? onPick(step.atom) : toggle(path));
  const bindings = Object.entries(step.bindings).map(([name, value]) => `${name}\u00a0=\u00a0${value}`);
  function onKeyDown(event) {
    if (event.key === (open ? "ArrowLeft" : "ArrowRight")) toggle(path);
  }
  return (
    <li role="none">
      <div
        class={classes("step", step.atom && "linked")}
        role="treeitem"
        aria-expanded={open}
        aria-level={path.split(".").length}
        data-item
        onKeyDown={onKeyDown}
        onClick={pick}
      >
        <span class="twist" aria-hidden="true" onClick={(event) => (event.stopPropagation(), toggle(path))} />
        <div>
          {isProse(step) ? (
            <span class="small">{printable(step.text)}</span>
          ) : (
            <Term text={step.text} most={step.kind === "call" ? 200 : 600} />
          )}{" "}
          {TONES[step.kind] && <Badge tone={TONES[step.kind]}>{step.kind}</Badge>}{" "}
          <span class="note">{printable(note(step))}</span>
          {step.location && QUOTING.includes(step.kind) && (
            <div class="by">
              <RuleLink {...step.location} /> <code>{printable(step.location.text)}</code>
              {bindings.length > 0 && (
                <div>
                  with <code>{printable(bindings.join(", "))}</code>
                </div>
              )}
            </div>
          )}
        </div>
      </div>
      {open && (
        <ul role="group">
          {step.children.map((child, n) => (
            <Step key={n} {...{ steps, isOpen, toggle, onPick }} place={child} path={`${path}.${n}`} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** An explanation as a tree. A step that several rest on is drawn under each, when it is opened. */
export function Proof({ explained: { steps, total }, label, onPick }) {
  const [toggled, setToggled] = useState({});
  const open = firstOpen(steps);
  const isOpen = (path) => toggled[path] ?? open.has(path);
  const toggle = (path) => setToggled({ ...toggled, [path]: !isOpen(path) });
  return (
    <>
      <Items as="ul" class="proof" role="tree" aria-label={label}>
        <Step {...{ steps, isOpen, toggle, onPick }} place={0} path="0" />
      </Items>
      {total > steps.length && <p class="muted">The whole explanation has {number(total)} steps.</p>}
    </>
  );
}
