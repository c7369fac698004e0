export const number = (value) => value.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
export const words = (name) => name.replaceAll("_", " ");
export const sentence = (text) => (/^[a-z]+[ ,]/.test(text) ? text[0].toUpperCase() + text.slice(1) : text);
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A source is named by its path from the ledger, which is a long way round if the ledger is temporary. */
export const sourceName = (name) => (name.startsWith("../") ? name.split("/").pop() : name.replace(/^pack:/, ""));
/** Chats, sittings and other runs each have a branch, which is no place to work. */
export const isRun = (branch) => /^council\/d\d+(\/\d+)?$|\/[0-9a-f]{12}$/.test(branch);
export const classes = (...names) => names.filter(Boolean).join(" ");

export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", ...(today || { dateStyle: "medium" }) });
}

/** Spells out the characters that are invisible or reverse the text, as the command line does. */
export const printable = (text) =>
  text.replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
