// What a first visit fetches, as a server with Brotli would send it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { dist } from "./harness.mjs";
import { button, position, skipPrediction } from "./lab.mjs";

const packed = new Map();

/** A file of the site, at Brotli's highest setting. */
export function compressed(file) {
  if (!packed.has(file)) packed.set(file, brotliCompressSync(readFileSync(join(dist, file))));
  return packed.get(file);
}

/** The files that a lesson needs for its first step, each with its compressed size. */
export async function downloadOf(site, lesson) {
  const { page } = await site.newPage();
  const files = new Set();
  page.on("request", (request) => files.add(request.url().split("#")[0].slice(site.base.length) || "index.html"));
  await page.goto(`#/lesson/${lesson}`);
  await button(page, "Step").waitFor();
  await skipPrediction(page);
  await button(page, "Step").click();
  if ((await position(page)) === 0) throw new Error(`${lesson} did not step`);
  await page.context().close();
  const sizes = [...files].map((file) => [file, compressed(file).length]);
  return { sizes, bytes: sizes.reduce((sum, [, size]) => sum + size, 0) };
}
