import { call, changes } from "./api.js";
import { useEffect, useState } from "./libraries.js";

const RETRY_MS = 2000;

/** The newest revision of each branch. No stream tells of other branches, so they are read again and again. */
export function useBranches(branch, revision) {
  const [branches, setBranches] = useState({});
  useEffect(() => {
    const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
    const keep = (found) => setBranches((old) => (same(old, found.branches) ? old : found.branches));
    const read = () => document.hidden || call("branches").then(keep, Boolean);
    read();
    const timer = setInterval(read, RETRY_MS);
    return () => clearInterval(timer);
  }, [branch, revision]);
  return branches;
}

/** Follows a branch: its `overview`, its newest `revision` and `change`, and whether the server is `connected`. */
export function useLive(branch) {
  const [state, setState] = useState({});

  useEffect(() => {
    const ending = new AbortController();
    const update = (fields) => ending.signal.aborted || setState((old) => ({ ...old, ...fields }));
    let wanted = false;
    let reading = false;

    async function refresh() {
      wanted = true;
      if (reading) return;
      for (reading = true; wanted;) {
        wanted = false;
        // A failure here ends the stream too, which reports it.
        await call("studio_overview", { branch }).then((overview) => update({ overview }), Boolean);
      }
      reading = false;
    }

    (async () => {
      while (!ending.signal.aborted) {
        try {
          const overview = await call("studio_overview", { branch });
          const stream = await changes(branch, overview.revision, ending.signal);
          update({ branch, overview, revision: overview.revision, change: null, connected: true, error: null });
          for await (const change of stream) {
            update({ change, revision: change.revision });
            refresh();
          }
          update({ connected: false });
        } catch (error) {
          update({ connected: false, error });
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => ending.abort();
  }, [branch]);

  return state;
}
