// The small pieces that all views use.
import { useEffect, useLayoutEffect, useRef } from "../libraries.js";
import { classes, number, printable, sentence } from "../text.js";
import { Busy } from "./busy.jsx";

export const Badge = ({ tone, title, children }) => (
  <span class={classes("badge", tone)} title={title}>
    {children}
  </span>
);

export const Empty = ({ title, children }) => (
  <div class="empty">
    <h2>{title}</h2>
    {children}
  </div>
);

/** One of the engine's messages, in which backticks mark code. */
export const Message = ({ text }) =>
  printable(sentence(text))
    .split(/`([^`]+)`/)
    .map((part, place) => (place % 2 ? <code>{part}</code> : part));

export function Remark({ remark: { message, hint, location } }) {
  return (
    <div class="remark">
      <strong>
        <Message text={message} />
      </strong>
      {location && <pre>{location.excerpt.replace(/^ {4}/gm, "")}</pre>}
      {hint && (
        <p>
          <Message text={hint} />
        </p>
      )}
    </div>
  );
}

export const Warnings = ({ warnings }) =>
  warnings.map((warning) => (
    <div class="notice warn">
      <Remark remark={warning} />
    </div>
  ));

export function Refused({ error, children }) {
  if (error?.code === "cancelled") return <div class="notice warn">You stopped it.</div>;
  return (
    error && (
      <div class="notice bad" role="alert">
        <Remark remark={error} />
        {error.explanation ? <pre>{error.explanation}</pre> : error.also?.map((remark) => <Remark remark={remark} />)}
        {error.conflicts?.length > 0 && <pre>{error.conflicts.join("\n")}</pre>}
        {children}
      </div>
    )
  );
}

/** `onSubmit` gets the values of the named fields, the button that was pressed among them, and the form. */
export function Form({ onSubmit, children, ...rest }) {
  function submit(event) {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.currentTarget, event.submitter)), event.currentTarget);
  }
  return (
    <form autocomplete="off" onSubmit={submit} {...rest}>
      {children}
    </form>
  );
}

/** A field that Enter submits. Unlike an input, it keeps the line breaks of pasted text, which end comments. */
export function Line({ class: name, ...rest }) {
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    const { form } = event.target;
    const first = form.querySelector("button:not([type=button])");
    if (!first?.disabled) form.requestSubmit(first);
  }
  return <textarea class={classes("line", name)} rows={1} spellcheck={false} onKeyDown={onKeyDown} {...rest} />;
}

export function FileButton({ accept, onPick, children, ...rest }) {
  const picker = useRef();
  function pick({ target }) {
    if (target.files.length) onPick([...target.files]);
    target.value = "";
  }
  return (
    <>
      <button type="button" onClick={() => picker.current.click()}>
        {children}
      </button>
      <input ref={picker} type="file" hidden accept={accept} onChange={pick} {...rest} />
    </>
  );
}

export function Dialog({ title, wide, onClose, children }) {
  const dialog = useRef();
  useEffect(() => dialog.current.showModal(), []);
  return (
    <dialog ref={dialog} class={classes(wide && "wide")} onClose={onClose} aria-label={title}>
      <h2>{title}</h2>
      {children}
      <Busy />
      <button class="quiet close" aria-label="Close" onClick={() => dialog.current.close()}>
        ✕
      </button>
    </dialog>
  );
}

/** `options` gives the label of each value. */
export const Choice = ({ label, options, value, onChange }) => (
  <div class="choice" role="group" aria-label={label}>
    {Object.entries(options).map(([key, text]) => (
      <button key={key} type="button" aria-pressed={key === value} onClick={() => onChange(key)}>
        {text}
      </button>
    ))}
  </div>
);

/** Its `[data-item]` elements are one stop for Tab, and the arrow keys move among them. */
export function Items({ as: Tag = "div", children, ...rest }) {
  const box = useRef();
  const items = () => [...box.current.querySelectorAll("[data-item]")];
  function settle() {
    const all = items();
    const stop =
      all.find((item) => item === document.activeElement) ?? all.find((item) => item.ariaCurrent === "true") ?? all[0];
    for (const item of all) item.tabIndex = item === stop ? 0 : -1;
  }
  function move(event) {
    const all = items();
    const here = all.indexOf(event.target);
    const place = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: all.length - 1 }[event.key];
    if (here < 0) return;
    if (place !== undefined) all[place]?.focus();
    else if (event.key === "Enter" && event.target.tagName !== "BUTTON") event.target.click();
    else return;
    event.preventDefault();
  }
  useLayoutEffect(settle);
  return (
    <Tag ref={box} onKeyDown={move} onFocusIn={settle} {...rest}>
      {children}
    </Tag>
  );
}

export const Item = ({ current, children, ...rest }) => (
  <button type="button" data-item aria-current={Boolean(current)} {...rest}>
    {children}
  </button>
);

/** Give `total`, or `more` if only that is known. */
export function Pager({ offset, size, total, more = offset + size < total, onChange, children }) {
  useEffect(() => {
    if (offset && offset >= total) onChange(Math.max(0, Math.ceil(total / size) - 1) * size);
  }, [offset, total]);
  const paged = offset > 0 || more;
  if (!paged && !children) return null;
  const last = Math.min(offset + size, total ?? Infinity);
  return (
    <div class="pager">
      <span class="muted">{total && `${number(offset + 1)}–${number(last)} of ${number(total)}`}</span>
      {children}
      {paged && (
        <>
          <button disabled={!offset} onClick={() => onChange(Math.max(0, offset - size))}>
            Previous
          </button>
          <button disabled={!more} onClick={() => onChange(offset + size)}>
            Next
          </button>
        </>
      )}
    </div>
  );
}

export const Search = ({ label, value, onChange, ...rest }) => (
  <input
    type="search"
    class="grow"
    data-key="/"
    aria-label={label}
    placeholder={label}
    spellcheck={false}
    value={value}
    onInput={(event) => onChange(event.target.value)}
    {...rest}
  />
);
