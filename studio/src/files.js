// Files travel as base64 in JSON.
import { Refusal, call } from "./api.js";

export async function sendable(file, { upload_bytes }) {
  if (file.size > upload_bytes) {
    const message = `${file.name} is larger than ${(upload_bytes / 2 ** 20).toFixed(1)} MB`;
    throw new Refusal({ message, hint: "name it on the command line, or allow more with `--max-body-mb`" });
  }
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Refusal({ message: `${file.name} cannot be read` }));
    reader.readAsDataURL(file);
  });
  return { name: file.name, content: address.split(";base64,")[1] ?? "" };
}

export async function download(name, operation, args) {
  const { content } = await call(operation, args);
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (each) => each.charCodeAt(0))]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
