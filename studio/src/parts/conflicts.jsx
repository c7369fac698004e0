import { printable, sentence } from "../text.js";
import { Diff } from "./change.jsx";

/** Both sides of each conflict of a merge. `choices` has `mine` or `theirs` for those that are settled. */
export function Conflicts({ conflicts, names, choices, onChange }) {
  const choose = (some, side) => onChange({ ...choices, ...Object.fromEntries(some.map(({ id }) => [id, side])) });
  return (
    <>
      {conflicts.length > 1 && (
        <div class="row">
          <strong class="grow">{conflicts.length} conflicts</strong>
          <button onClick={() => choose(conflicts, "mine")}>Keep all mine</button>
          <button onClick={() => choose(conflicts, "theirs")}>Take all theirs</button>
        </div>
      )}
      {conflicts.map((conflict) => (
        <section key={conflict.id} class="conflict" aria-label="Conflict">
          <h3>{printable(sentence(conflict.title))}</h3>
          {Object.entries({ mine: "Keep mine", theirs: "Take theirs" }).map(([side, label]) => (
            <div class="stack tight">
              <pre class="text grow">{printable(conflict[side]) || "(removed)"}</pre>
              <div class="row">
                <button aria-pressed={choices[conflict.id] === side} onClick={() => choose([conflict], side)}>
                  {label}
                </button>
                <span class="muted clip">{names[side]}</span>
              </div>
            </div>
          ))}
          {conflict.diff && <Diff text={conflict.diff} />}
        </section>
      ))}
    </>
  );
}
