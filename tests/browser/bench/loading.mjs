// The size and the time of a first visit.

import { compressed, downloadOf } from "../download.mjs";
import { dist, serve } from "../harness.mjs";
import { median, ms, repeat, row, table } from "./figures.mjs";
import { timeFirstStep } from "./in-page.mjs";

const NETWORK = { offline: false, latency: 20, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };
const CPU_SLOWDOWN = 4;

async function coldLoad(newPage, address) {
  const page = await newPage();
  await page.addInitScript(timeFirstStep);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Network.enable");
  await devTools.send("Network.emulateNetworkConditions", NETWORK);
  await devTools.send("Emulation.setCPUThrottlingRate", { rate: CPU_SLOWDOWN });
  await page.goto(address, { waitUntil: "commit" });
  const time = await page.evaluate(() => globalThis.firstStep);
  await page.context().close();
  return time;
}

export async function loading({ site, newPage, lessons }) {
  table("Loading", "Lesson", "Download", "Files", "Cold load to first step");
  const server = await serve(dist, { "content-encoding": "br" });
  for (const lesson of lessons) {
    const { bytes, sizes } = await downloadOf(site, lesson);
    for (const [file] of sizes) server.pages[file] = compressed(file);
    const times = await repeat(3, () => coldLoad(newPage, `${server.base}#/lesson/${lesson}`));
    row(lesson, `${Math.round(bytes / 1000)} KB`, sizes.length, ms(median(times)));
  }
  server.close();
}
