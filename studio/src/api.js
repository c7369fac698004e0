// The REST API, the stream of changes and chat completions.
import { EventSourceParserStream } from "./libraries.js";

/** The server's refusal, with its `type`, `hint`, `location` and the rest. */
export class Refusal extends Error {
  constructor(fields) {
    super(fields.message);
    Object.assign(this, fields);
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);

async function request(path, body, signal, task) {
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    "content-type": "application/json",
    ...(task && { "x-tenet-task": task }),
  };
  let response;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers,
      body: body && JSON.stringify(body),
      signal,
    });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Refusal({ message: "the studio's server does not answer", hint: "is `tenet studio` still running?" });
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal({ message: `the server answered ${response.status}`, ...error, status: response.status });
}

// The operations that can take long, by what they do.
const WORK = {
  studio_save: "Saving",
  studio_impact: "Working out the impact",
  studio_export_impact: "Working out the impact",
  studio_try_data: "Trying the file",
  studio_load_data: "Loading",
  studio_change: "Making the change",
  studio_correct: "Making the change",
  studio_merge: "Merging",
  studio_ask: "Answering",
  what_if: "Trying the change",
  repairs: "Searching for repairs",
  council_ask: "The council is sitting",
  studio_resume: "The council is sitting",
};

/** The requests for such work that are under way. */
export const pending = new Set();

export async function call(name, args = {}) {
  if (!WORK[name]) return (await request(`api/${name}`, args)).json();
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const cancel = () => ((task.cancelled = true), call("studio_cancel", { task: id }));
  const task = { id, name, label: WORK[name], started: Date.now(), cancel };
  pending.add(task);
  try {
    return await (await request(`api/${name}`, args, null, id)).json();
  } finally {
    pending.delete(task);
  }
}

export const servedModels = async () => (await (await request("v1/models")).json()).data.map((model) => model.id);

async function* events(response) {
  const reader = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next; !(next = await reader.read()).done;) {
    if (next.value.data === "[DONE]") return;
    const data = JSON.parse(next.value.data);
    if (data.error) throw new Refusal(data.error);
    yield data;
  }
}

/** Resolves once the server listens, to the changes after a revision. */
export async function changes(branch, after, signal) {
  return events(await request(`api/changes?${new URLSearchParams({ branch, after, limit: 40 })}`, null, signal));
}

export async function* completion(model, messages, signal) {
  yield* events(await request("v1/chat/completions", { model, messages, stream: true }, signal));
}
