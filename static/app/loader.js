// Starts the WebAssembly.

import { bundle, id, root } from "./release.js";

/**
 * What `crates/web` exports.
 * @typedef {object} Lab
 * @property {(options: { module_or_path: string }) => Promise<unknown>} default
 * @property {(root: string, release: string, onCrash: (reason: string) => void) => void} prepare
 * @property {(root: Element) => void} start_site
 * @property {new (root: Element, attributes: string, tell: (news: string) => void) => Mounted} Mounted
 */

/** @typedef {{ command(name: string, step: number, done: () => void): void, unmount(): void }} Mounted */

/** @param {(reason: string) => void} onCrash @returns {Promise<Lab>} */
export async function loadLab(onCrash) {
  /** @type {Lab} */
  const lab = await import(`${bundle}.js`);
  await lab.default({ module_or_path: `${bundle}_bg.wasm` });
  lab.prepare(root, id, onCrash);
  return lab;
}
