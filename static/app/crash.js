// Says that the lab has crashed, and offers a link that repeats the crash.

import { fileOf, linkTo } from "./crash-link.js";

/** @typedef {import("./crash-link.js").Evidence} Evidence */
/** @typedef {{ reason: string, evidence?: Evidence, isFatal: boolean }} Crash */

const CAUTION_KEY = "rdma-lab/crashed-at-start";

/** What `crash.rs` talks to. */
export class Reporter {
  /** @type {Evidence | undefined} */
  #evidence;
  #hasCrashed = false;
  #show;

  /** @param {(crash: Crash) => void} show @param {(stack: string) => boolean} isOwn */
  constructor(show, isOwn) {
    this.#show = show;
    // Running out of stack or memory is no panic. Anything thrown through the WebAssembly leaves it unable to go on.
    const examine = (/** @type {unknown} */ error) => {
      if (error instanceof Error && isOwn(error.stack ?? "")) this.crashed(error.message);
    };
    addEventListener("error", (event) => examine(event.error));
    addEventListener("unhandledrejection", (event) => examine(event.reason));
  }

  /** @param {string | null} visit @param {string} [deeds] */
  note(visit, deeds) {
    if (visit) this.#evidence = { visit, deeds };
  }

  /** @param {string | null} visit */
  forget(visit) {
    if (this.#evidence?.visit === visit) this.#evidence = undefined;
  }

  /** @param {string} reason */
  crashed(reason) {
    if (this.#hasCrashed) return;
    this.#hasCrashed = true;
    if (this.#evidence && !this.#evidence.deeds) withStorage((storage) => storage.setItem(CAUTION_KEY, location.href));
    this.#show({ reason, evidence: this.#evidence, isFatal: true });
  }

  watchSearch() {
    const evidence = this.#evidence;
    return (/** @type {string} */ reason) => this.#show({ reason, evidence, isFatal: false });
  }

  takeCaution() {
    const isDue = withStorage((storage) => storage.getItem(CAUTION_KEY)) === location.href;
    withStorage((storage) => storage.removeItem(CAUTION_KEY));
    return isDue;
  }
}

/** @template T @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Makes the notice now, since a crash may leave no way to.
 * @param {Element} lab What the notice will stand before.
 * @returns {(crash: Crash) => Promise<void>} */
export function prepareNotice(lab) {
  const notice = make("div", { className: "crash", role: "alert" });
  const [headline, advice, cause] = [make("strong", {}), make("span", {}), make("code", {})];
  const [summary, choices] = [make("p", {}), make("p", { className: "row" })];
  const className = "button small";
  const link = make("a", { className, target: "_blank", textContent: "Link that repeats the crash" });
  const file = make("a", { className, download: "crash.rdma-lab.json", textContent: "Download the code and the run" });
  const reload = make("button", { className, textContent: "Reload", onclick: () => location.reload() });
  const dismiss = make("button", { className, textContent: "Dismiss", onclick: () => notice.remove() });
  summary.append(headline, " This is a fault in the lab, not in your code. ", advice);
  notice.append(summary, choices, cause);

  return async ({ reason, evidence, isFatal }) => {
    headline.textContent = isFatal ? "The lab has stopped." : "A search has crashed.";
    advice.textContent = isFatal ? "Your code is still on the page, and a reload keeps it." : "You can go on working.";
    cause.textContent = reason;
    choices.replaceChildren(isFatal ? reload : dismiss);
    lab.before(notice);
    // Nothing would save what is typed from here on.
    if (isFatal) for (const area of lab.querySelectorAll("textarea")) area.readOnly = true;
    if (!evidence) return;
    choices.append(Object.assign(file, { href: URL.createObjectURL(fileOf(evidence)) }));
    const href = await linkTo(evidence);
    if (href) file.before(Object.assign(link, { href }));
  };
}
