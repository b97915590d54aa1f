// Starts the site.

import { prepareNotice, Reporter } from "./crash.js";
import { loadLab } from "./loader.js";
import { root } from "./release.js";
import { attachTips } from "./tips.js";

/** The first page's own files come before the copy for offline use. */
const OFFLINE_DELAY_MILLISECONDS = 1500;
const KEPT_MILLISECONDS = 60_000;

async function savePicture() {
  const view = document.querySelector(".side .view:not([hidden])");
  if (!view) return;
  const { pictureToSvg } = await import("./picture-svg.js");
  view.classList.add("exporting");
  const svg = pictureToSvg(view);
  view.classList.remove("exporting");
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const name = (view.ariaLabel ?? "picture").toLowerCase().replaceAll(" ", "-");
  Object.assign(document.createElement("a"), { href, download: `rdma-lab-${name}.svg` }).click();
  setTimeout(URL.revokeObjectURL, KEPT_MILLISECONDS, href);
}

async function keepForOffline() {
  try {
    await navigator.serviceWorker.register(`${root}offline-worker.js`);
  } catch {
    // Plain http and blocked storage have no service workers. The lab still works while the server is in reach.
  }
}

const site = document.getElementById("site") ?? document.body;
const lab = await loadLab(() => new Reporter(prepareNotice(site), (stack) => stack.includes("wasm")));
lab.start_site(site);
attachTips(document.body);
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("[data-saves-picture]")) savePicture();
});
setTimeout(keepForOffline, OFFLINE_DELAY_MILLISECONDS);
