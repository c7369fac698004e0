import { classes, count, number, printable, sourceName } from "../text.js";
import { Items, Warnings } from "./common.jsx";
import { Chip } from "./term.jsx";

export const Tally = ({ change: { totals } }) => (
  <span class="tally">
    {totals.added > 0 && <span class="came">+{number(totals.added)}</span>}
    {totals.removed > 0 && <span class="fell">−{number(totals.removed)}</span>}
  </span>
);

/** A few words for a revision that has no message. */
export function headline({ message, rules = {}, sources = Object.keys(rules), told, retracted, totals }) {
  const facts = (verb, atoms, total) => total > 0 && `${verb} ${total === 1 ? atoms[0] : count(total, "fact")}`;
  const files = sources.length > 0 && `load ${sources.map(sourceName).join(", ")}`;
  return printable(
    message ||
      files ||
      facts("tell", told, totals.told) ||
      facts("retract", retracted, totals.retracted) ||
      "new answers",
  );
}

export const Diff = ({ text }) => (
  <pre class="diff">
    {text.split("\n").map((line) => (
      <div class={{ "+": "came", "-": "fell", "@": "gap" }[line[0]]}>{line === "@@" ? "⋯" : printable(line)}</div>
    ))}
  </pre>
);

function Atoms({ title, tone, atoms, total, offset }) {
  const rest = total - offset - atoms.length;
  return (
    atoms.length > 0 && (
      <section class="atoms" aria-label={title}>
        <h3>
          {title} <span class="muted">{number(total)}</span>
        </h3>
        <Items class="chips">
          {atoms.map((atom) => (
            <Chip key={atom} atom={atom} tone={tone} />
          ))}
          {rest > 0 && <span class="muted">and {number(rest)} more</span>}
        </Items>
      </section>
    )
  );
}

/** What a change did or would do. `brief` leaves out its causes: the rules and the told facts. */
export function Change({ change, brief, offset = 0 }) {
  const { totals, rules, warnings } = change;
  return (
    <div class={classes("change", brief && "brief")}>
      <Warnings warnings={warnings} />
      {brief || (
        <>
          <Atoms title="Retracted" atoms={change.retracted} total={totals.retracted} offset={offset} />
          <Atoms title="Told" atoms={change.told} total={totals.told} offset={offset} />
        </>
      )}
      <Atoms title="Fell" tone="fell" atoms={change.removed} total={totals.removed} offset={offset} />
      <Atoms title="Came" tone="came" atoms={change.added} total={totals.added} offset={offset} />
      {!totals.added && !totals.removed && <p class="muted">No belief differs.</p>}
      {brief ||
        Object.entries(rules).map(([name, diff]) => (
          <section key={name}>
            <h3>
              Rules <span class="muted">{sourceName(name)}</span>
            </h3>
            <Diff text={diff} />
          </section>
        ))}
    </div>
  );
}
