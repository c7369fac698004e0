import { call, pending } from "../api.js";
import { useEffect, useState } from "../libraries.js";
import { number } from "../text.js";

const TICK_MS = 500;
const QUICK_MS = 700;

/** The requests that take long, each with its progress and a button that cancels it. */
export function Busy() {
  const [slow, setSlow] = useState([]);
  useEffect(() => {
    const timer = setInterval(() => {
      const found = [...pending].filter(({ started }) => Date.now() - started > QUICK_MS);
      for (const task of found) {
        call("studio_progress", { task: task.id }).then((progress) => Object.assign(task, progress), Boolean);
      }
      setSlow((old) => (old.length || found.length ? found : old));
    }, TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return slow.map((task) => (
    <div key={task.id} class="busy row" role="group" aria-label={task.label}>
      {task.calls_done < task.calls_total && (
        <progress aria-label="Calls" value={task.calls_done} max={task.calls_total} />
      )}
      <span class="grow">
        {task.label}, {Math.round((Date.now() - task.started) / 1000)} s
        {task.calls_done < task.calls_total && `: ${number(task.calls_done)} of ${number(task.calls_total)} calls`}
      </span>
      <button disabled={task.cancelled} onClick={() => task.cancel().catch(Boolean)}>
        {task.cancelled ? "Stopping…" : "Stop"}
      </button>
    </div>
  ));
}
