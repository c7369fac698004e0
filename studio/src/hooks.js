import { call } from "./api.js";
import { createContext, useContext, useEffect, useMemo, useRef, useState } from "./libraries.js";

/** What a view is given: `branch`, `revision`, `overview`, `change`, `params`, `theme`, `branches`, `go`, `switchTo` and `upload`. */
export const Studio = createContext();
export const useStudio = () => useContext(Studio);

export const beliefsIn = (overview) => overview.predicates.reduce((sum, each) => sum + each.count, 0);

/** Whether what costs as much as deriving all beliefs may start without being asked for. */
export const isSmall = (overview) => beliefsIn(overview) <= 2000;

// These borrow the server's graph. Two at once would make it open another, which is slow for a large ledger.
const IN_TURN = ["why", "why_fell", "studio_neighbours"];
let last = Promise.resolve();

function read(name, args) {
  if (!IN_TURN.includes(name)) return call(name, args);
  const start = () => call(name, args);
  return (last = last.then(start, start));
}

/**
 * An operation's result, read again after each revision. With no `args`, nothing is asked.
 * One request is under way at a time, so a burst of revisions or of keys costs two.
 */
export function useOperation(name, args, also) {
  const { branch, revision } = useStudio();
  const question = useMemo(
    () => (args ? JSON.stringify([name, { branch, ...args }]) : null),
    [name, branch, ...Object.entries(args || {}).flat()],
  );
  const [result, setResult] = useState({});
  const line = useRef({}).current;

  useEffect(() => {
    line.next = question;
    if (line.busy) return;
    line.busy = true;
    (async () => {
      while (line.next) {
        const asked = line.next;
        line.next = null;
        const outcome = await read(...JSON.parse(asked)).then(
          (data) => ({ data }),
          (error) => ({ error }),
        );
        setResult({ ...outcome, asked });
      }
      line.busy = false;
    })();
  }, [question, revision, also]);

  if (!question) return {};
  const loading = result.asked !== question;
  return { data: result.data, error: loading ? undefined : result.error, loading };
}

/** Something that the user starts. `run` takes a function, and keeps what it throws as `error`. */
export function useAction() {
  const [state, setState] = useState({});
  async function run(work) {
    setState({ busy: true });
    try {
      setState({ result: await work() });
    } catch (error) {
      setState({ error });
    }
  }
  return { ...state, run, clear: () => setState({}) };
}

export function useDebounced(value, milliseconds) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** An offset into a list, which returns to the start when `key` changes. */
export function useOffset(key) {
  const [page, setPage] = useState({ key, offset: 0 });
  return [page.key === key ? page.offset : 0, (offset) => setPage({ key, offset })];
}

/** State that outlasts a reload of the tab, as far as the browser has room for it. */
export function useKept(name, initial) {
  const [value, setValue] = useState(() => JSON.parse(sessionStorage.getItem(name)) ?? initial);
  useEffect(() => {
    try {
      sessionStorage.setItem(name, JSON.stringify(value));
    } catch {
      sessionStorage.removeItem(name);
    }
  }, [value]);
  return [value, setValue];
}

/** The newest value that was not undefined, so that a failed read takes nothing off the screen. */
export function useLatest(value) {
  const latest = useRef();
  return (latest.current = value ?? latest.current);
}

export function useListener(target, name, listener) {
  const latest = useRef();
  latest.current = listener;
  useEffect(() => {
    const handle = (event) => latest.current(event);
    target.addEventListener(name, handle);
    return () => target.removeEventListener(name, handle);
  }, [target, name]);
}
