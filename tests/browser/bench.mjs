// Prints the download size, and how long a step and a Check take in the built site. Arguments narrow it to
// some lessons, or to `sandbox`.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { dist, launch } from "./harness.mjs";
import { acts, button, check, lessons, position, skipPrediction, versions } from "./lab.mjs";
import { field, menu, openSandbox, openTab, paste, press, reference } from "./sandbox.mjs";

const SAMPLES = 300;
const ROUNDS = Number(process.env.ROUNDS ?? 100_000);

/** Runs in the page: from the click until the new state has been laid out and painted. */
async function timeSteps(count) {
  const find = (name) => [...document.querySelectorAll("button")].find((button) => button.textContent === name);
  const painted = () =>
    new Promise((resolve) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });
  const times = [];
  while (times.length < count) {
    const name = find("Step").ariaDisabled === "true" ? "Reset" : "Step";
    // Clicking as a frame begins leaves the wait for that frame out of the time.
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    find(name).click();
    await painted();
    if (name === "Step") times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
}

/** Runs in the page: from the click until the verdict is there. */
function timeCheck(control) {
  const region = document.querySelector('[aria-label="Verdict"]');
  const start = performance.now();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const [verdict] = region.textContent.match(/^(Verified|Violation|Inconclusive|Cannot check)/) ?? [];
      if (!verdict) return;
      observer.disconnect();
      resolve({ verdict, time: performance.now() - start });
    });
    observer.observe(region, { childList: true, subtree: true, characterData: true });
    control.click();
  });
}

const idle = (page) => page.locator('[aria-busy="true"]').waitFor({ state: "detached" });

/** Checks every version, once for each set of scenarios that an act covers. */
async function timeChecks(page) {
  const seen = new Set();
  // The last act lists the most versions.
  for (const act of (await acts(page).all()).reverse()) {
    await act.click();
    await check(page);
    const scenarios = (await page.locator(".scenario strong").allTextContents()).sort().join(" + ");
    if (seen.has(scenarios)) continue;
    seen.add(scenarios);
    console.log(`  Check of ${scenarios}`);
    // A later act's version is listed only while it is the chosen one.
    await versions(page).selectOption({ index: 0 });
    for (const title of await versions(page).locator("option").allTextContents()) {
      await versions(page).selectOption(title);
      await idle(page);
      const { verdict, time } = await button(page, "Check").evaluate(timeCheck);
      console.log(`    ${title}: ${verdict} in ${time.toFixed(0)} ms`);
    }
  }
}

const sizes = new Map();
function compressedSize(file) {
  if (!sizes.has(file)) sizes.set(file, brotliCompressSync(readFileSync(join(dist, file))).length);
  return sizes.get(file);
}

/** A page that `open` has led to its workbench, after saying how much that fetched. */
async function visit(name, open) {
  const { page } = await site.newPage();
  const files = new Set();
  page.on("request", (request) => files.add(request.url().split("#")[0].slice(site.base.length) || "index.html"));
  await open(page);
  const bytes = [...files].reduce((sum, file) => sum + compressedSize(file), 0);
  console.log(`\n${name}\n  download: ${(bytes / 1000).toFixed(0)} KB with Brotli, in ${files.size} files`);
  return page;
}

async function reportSteps(page, what) {
  const times = await page.evaluate(timeSteps, SAMPLES);
  const percentile = (share) => times[Math.floor(times.length * share)].toFixed(1);
  console.log(`  ${what}: median ${percentile(0.5)} ms, 95th percentile ${percentile(0.95)} ms`);
}

async function measureSandbox() {
  const page = await visit("sandbox", (page) => openSandbox(page, "WRITE and READ"));
  for (const tab of ["Fabric", "Packets", "Memory", "QP states"]) {
    await openTab(page, tab);
    await reportSteps(page, `step to paint, ${tab}`);
  }
  await openTab(page, "Fabric");
  await paste(page, reference("remote_access").source);
  await reportSteps(page, "step to paint, Fabric, remote_access.c");
  await press(page, "Reset");
  const start = performance.now();
  await press(page, "Finish");
  console.log(`  Finish, remote_access.c: ${await position(page)} steps in ${(performance.now() - start).toFixed(0)} ms`);
  await menu(page, "Program").selectOption("Ping-pong over TCP and verbs");
  for (const rounds of [1_000, ROUNDS]) {
    await field(page, "Arguments of server").fill(`-n ${rounds}`);
    await field(page, "Arguments of client").fill(`-n ${rounds} server`);
    await press(page, "Reset");
    const { total, slowest } = await button(page, "Run").evaluate(timeRun);
    const memory = await page.evaluate(wasmMegabytes);
    console.log(`  ping-pong, ${rounds} rounds: ${total} ms, slowest frame ${slowest} ms, ${memory} MB of wasm memory`);
  }
  await page.context().close();
}

/** Runs in the page. */
async function timeRun(control) {
  const start = performance.now();
  let [last, slowest] = [start, 0];
  control.click();
  do {
    await new Promise(requestAnimationFrame);
    slowest = Math.max(slowest, performance.now() - last);
    last = performance.now();
  } while (document.querySelector('.narration[aria-busy="true"]'));
  return { total: Math.round(last - start), slowest: Math.round(slowest) };
}

/** Runs in the page. The bundle has started, so starting it again only returns its exports. */
async function wasmMegabytes() {
  const bundle = await import(document.querySelector("link[rel=modulepreload]").href);
  const { memory } = await bundle.default();
  return Math.round(memory.buffer.byteLength / 1e6);
}

const site = await launch();
console.log(`${cpus().length} x ${cpus()[0].model}`);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["sandbox", ...lessons];
if (chosen.includes("sandbox")) await measureSandbox();
for (const lesson of lessons.filter((id) => chosen.includes(id))) {
  const page = await visit(lesson, async (page) => {
    await page.goto(`#/lesson/${lesson}`);
    await button(page, "Step").waitFor();
  });
  await acts(page).nth(1).click();
  await skipPrediction(page);
  await button(page, "Show me").click();
  await button(page, "Reset").click();
  await idle(page);
  await reportSteps(page, "step to paint");
  await timeChecks(page);
  await page.context().close();
}
await site.close();
