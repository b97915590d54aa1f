// Shows an element's `data-tip` on hover, focus or tap, and in the editor for the name under the pointer or caret.

const HOVER_MILLISECONDS = 350;
const MARGIN = 8;

/** The editor's textarea lies over the coloured copy that has the tips. @param {MouseEvent} event */
function underPointer({ target, clientX, clientY }) {
  if (!(target instanceof Element)) return null;
  if (!target.matches(".editor textarea")) return target.closest("[data-tip], .tip");
  const root = /** @type {Document | ShadowRoot} */ (target.getRootNode());
  return root.elementsFromPoint(clientX, clientY).find((element) => element.matches(".highlight [data-tip]")) ?? null;
}

/** @param {HTMLTextAreaElement} area */
function atCaret(area) {
  let offset = area.selectionStart;
  for (const node of area.parentElement?.querySelector(".highlight")?.childNodes ?? []) {
    offset -= node.textContent?.length ?? 0;
    if (offset <= 0 && node instanceof HTMLElement && node.dataset.tip) return node;
    if (offset < 0) break;
  }
  return null;
}

/** @param {HTMLElement} tip @param {Element} anchor */
function place(tip, anchor) {
  const [word, box] = [anchor.getBoundingClientRect(), tip.getBoundingClientRect()];
  const fitsBelow = word.bottom + box.height + MARGIN < innerHeight;
  const left = Math.min(word.left, document.documentElement.clientWidth - box.width - MARGIN);
  tip.style.left = `${Math.max(MARGIN, left)}px`;
  tip.style.top = `${fitsBelow ? word.bottom + 2 : word.top - box.height - 2}px`;
}

/** @param {HTMLElement} container */
export function attachTips(container) {
  const tip = Object.assign(document.createElement("div"), { className: "tip", id: "tip", role: "tooltip", popover: "manual" });
  /** @type {Element | null} */
  let shown = null;
  let timer = 0;

  /** @param {Element | null} anchor @param {Element | null} described */
  function show(anchor, described = anchor) {
    clearTimeout(timer);
    // The pointer may move onto the tip, to select its words.
    if (anchor === tip) return;
    shown?.removeAttribute("aria-describedby");
    const text = anchor?.getAttribute("data-tip");
    shown = text ? described : null;
    if (!anchor || !text) return tip.remove();
    tip.textContent = text;
    described?.setAttribute("aria-describedby", tip.id);
    container.append(tip);
    tip.showPopover?.();
    place(tip, anchor);
  }

  container.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    const anchor = event.buttons ? null : underPointer(event);
    if (anchor && anchor === shown) return;
    show(anchor === tip ? tip : null);
    if (anchor) timer = setTimeout(show, HOVER_MILLISECONDS, anchor);
  });
  container.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || show(null));
  container.addEventListener("pointerup", (event) => {
    const isPlacingCaret = event.pointerType === "mouse" && event.target instanceof HTMLTextAreaElement;
    const anchor = isPlacingCaret ? null : underPointer(event);
    show(anchor?.closest("button, a") ? null : anchor);
  });
  container.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.tip) show(target);
  });
  container.addEventListener("focusout", ({ target }) => target === shown && show(null));
  container.addEventListener("wheel", () => show(null), { passive: true });
  container.addEventListener("touchmove", () => show(null), { passive: true });
  container.addEventListener("keydown", (event) => {
    const asks = event.key === "F1" && event.target instanceof HTMLTextAreaElement;
    if (!asks) return show(null);
    event.preventDefault();
    show(atCaret(event.target), event.target);
  });
}
