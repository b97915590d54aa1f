// Writes a crash's evidence in the formats of Share, without the WebAssembly.

import { root } from "./release.js";

/** @typedef {{ visit: string, deeds?: string }} Evidence Both are JSON. */

/** As in `model/visit/link.rs`. */
const LONGEST_LINK = 32_000;

/** Joined as text, since parsing would round 64-bit numbers. @param {Evidence} evidence */
const visitOf = ({ visit, deeds }) => (deeds ? `${visit.slice(0, -1)},"then":${deeds}}` : visit);

/** @param {Evidence} evidence @returns {Promise<string | undefined>} Nothing if it would be too long. */
export async function linkTo(evidence) {
  const stream = new Blob([visitOf(evidence)]).stream().pipeThrough(new CompressionStream("deflate"));
  const packed = new Uint8Array(await new Response(stream).arrayBuffer());
  if ((packed.length * 4) / 3 > LONGEST_LINK) return undefined;
  const code = btoa(String.fromCharCode(...packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${root}#/share/1.${code}`;
}

/** @param {Evidence} evidence */
export function fileOf(evidence) {
  return new Blob([`{"format":"rdma-lab-share","version":1,"visit":${visitOf(evidence)}}`], { type: "application/json" });
}
