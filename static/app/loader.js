// Starts the WebAssembly.

import { bundle, id, root } from "./release.js";

/**
 * What `crates/web` exports.
 * @typedef {object} Lab
 * @property {(options: { module_or_path: string }) => Promise<unknown>} default
 * @property {(root: string, release: string, reporter: Reporter) => void} prepare
 * @property {(root: Element) => void} start_site
 * @property {new (root: Element, attributes: string, tell: (news: string) => void) => Mounted} Mounted
 */

/** @typedef {{ command(name: string, step: number, done: () => void): void, unmount(): void }} Mounted */

/** @typedef {import("./crash.js").Reporter} Reporter */

/** @param {() => Reporter} makeReporter Called once there is something to crash. @returns {Promise<Lab>} */
export async function loadLab(makeReporter) {
  /** @type {Lab} */
  const lab = await import(`${bundle}.js`);
  await lab.default({ module_or_path: `${bundle}_bg.wasm` });
  lab.prepare(root, id, makeReporter());
  return lab;
}
