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

async function request(path, body, signal) {
  const token = sessionStorage.getItem("token");
  const headers = { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json" };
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

export const call = async (name, args = {}) => (await request(`api/${name}`, args)).json();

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
