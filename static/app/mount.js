// Puts a workbench in an element's shadow root. embed.js of any release may call `load` and `mount`.

import { prepareNotice, Reporter } from "./crash.js";
import { inlineCode } from "./inline-code.js";
import { loadLab } from "./loader.js";
import { bundle, root } from "./release.js";
import { attachTips } from "./tips.js";

/** @type {Map<HTMLElement, ReturnType<typeof prepareNotice>>} They share one WebAssembly instance, so a crash stops them all. */
const notices = new Map();
/** @type {Promise<[import("./loader.js").Lab, CSSStyleSheet]> | undefined} */
let loading;

function makeReporter() {
  return new Reporter(
    (crash) => notices.forEach((show) => show(crash)),
    (stack) => stack.includes(bundle),
  );
}

/** A constructed sheet needs no `style-src` in the page's policy. */
async function loadStyles() {
  const response = await fetch(new URL("lab.css", import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status} for the styles`);
  return new CSSStyleSheet().replace(await response.text());
}

export function load() {
  loading ??= Promise.all([loadLab(makeReporter), loadStyles()]).catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** A lesson's links to the lab's pages must not change the host's address. @param {Event} event */
function redirectLink({ target }) {
  const link = target instanceof Element && target.closest('a[href^="#"]');
  if (link) Object.assign(link, { href: root + link.getAttribute("href"), target: "_blank" });
}

/** Plays once it is in view, unless the reader prefers things still. @param {Element} host @param {() => void} play */
function autoplay(host, play) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return undefined;
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    play();
  });
  watcher.observe(host);
  return watcher;
}

/** Names the record of a reader's edits. It outlasts changes to the lab and to the rest of the page.
 * @param {Element} host */
function identity(host) {
  /** @param {Element} lab */
  const source = (lab) => ["share", "lesson", "example", "src"].map((name) => lab.getAttribute(name)).find(Boolean) ?? inlineCode(lab);
  const twins = [...document.querySelectorAll("rdma-lab")].filter((lab) => source(lab) === source(host));
  return JSON.stringify([location.pathname, source(host), twins.indexOf(host)]);
}

/** @param {HTMLElement} host @param {ShadowRoot} shadow */
export async function mount(host, shadow) {
  const [lab, sheet] = await load();
  const [frame, inside] = [document.createElement("div"), document.createElement("div")];
  frame.className = "embedded";
  frame.dataset.theme = host.getAttribute("theme")?.toLowerCase() ?? "";
  frame.append(inside);
  for (const type of ["pointerdown", "focusin", "click"]) frame.addEventListener(type, redirectLink);
  attachTips(frame);
  notices.set(frame, prepareNotice(inside));
  if (!shadow.adoptedStyleSheets.includes(sheet)) shadow.adoptedStyleSheets = [...shadow.adoptedStyleSheets, sheet];
  shadow.replaceChildren(frame);

  const attributes = Object.fromEntries([...host.attributes].map(({ name, value }) => [name, value]));
  Object.assign(attributes, { "=text": inlineCode(host), "=identity": identity(host) });
  let step = 0;
  /** @type {import("./loader.js").Mounted} */
  const bench = await new Promise((resolve, reject) => {
    const mounted = new lab.Mounted(inside, JSON.stringify(attributes), (news) => {
      const { type, ...detail } = JSON.parse(news);
      if (type === "step") step = detail.step;
      if (type === "ready") resolve(mounted);
      if (type === "error") reject(new Error(detail.message));
      // Listeners run outside the WebAssembly, which would not survive one that throws or calls back.
      const bubbles = type !== "error";
      queueMicrotask(() => host.dispatchEvent(new CustomEvent(type, { detail, bubbles, composed: bubbles })));
    });
  });
  /** @param {string} name @param {number} to @returns {Promise<number>} */
  const command = (name, to) => new Promise((resolve) => bench.command(name, to, () => resolve(step)));
  await command("settle", 0);
  const watcher = host.hasAttribute("autoplay") ? autoplay(host, () => command("run", 0)) : undefined;
  return {
    command,
    unmount() {
      watcher?.disconnect();
      notices.delete(frame);
      bench.unmount();
    },
  };
}
