// The lab as a learner uses it: by the roles and names of its controls.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { deflateSync } from "node:zlib";
import { dist, launch } from "./harness.mjs";

export const lessons = JSON.parse(readFileSync(join(dist, "lessons/index.json"), "utf8")).lessons;

/** Returns a `test` that hands over a page, and fails on an error or a third-party request in any page. */
export function browserTests() {
  let site;
  before(async () => (site = await launch()));
  after(() => site.close());
  return (name, body, options) =>
    test(name, async () => {
      const { page, problems, known } = await site.newPage(options);
      const lists = [problems];
      const newPage = async (options) => {
        const other = await site.newPage(options);
        lists.push(other.problems);
        return other;
      };
      try {
        await body(page, problems, { site: { ...site, newPage }, known });
        assert.deepEqual(lists.flat(), []);
      } finally {
        await page.context().close();
      }
    });
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
/** A lesson's editable file, or the sandbox's open one. */
export const editor = (page) => page.locator(".editor textarea:not([readonly], .sandbox [hidden] *)");
export const narration = (page) => page.getByRole("status", { name: "Narration" });
export const verdict = (page) => page.getByRole("status", { name: "Verdict" });
export const versions = (page) => page.getByRole("combobox", { name: "Version" });
export const slider = (page) => page.getByRole("slider", { name: "Position in the run" });
export const position = async (page) => Number(await slider(page).inputValue());
export const shows = (locator, text) => locator.filter({ hasText: text }).waitFor();

export async function openLesson(page, id) {
  await page.goto("./");
  await page.locator(`a.card[href="#/lesson/${id}"]`).click();
  await button(page, "Step").waitFor();
  await skipPrediction(page);
}

export async function skipPrediction(page) {
  if (await button(page, "Skip").isVisible()) await button(page, "Skip").click();
}

/** The text of one of the Share dialog's fields. */
export async function shared(page, name) {
  await button(page, "Share").click();
  const text = await page.getByRole("textbox", { name, exact: true }).inputValue();
  await button(page, "Close").click();
  return text;
}

export const pack = (json) => `#/share/1.${deflateSync(json).toString("base64url")}`;

/** The name, path and text of the file that `control` saves. */
export async function download(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  const path = await file.path();
  return { name: file.suggestedFilename(), path, text: readFileSync(path, "utf8") };
}

export const upload = (page, label, name, text) =>
  page.getByLabel(label, { exact: true }).setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

export const acts = (page) => page.locator(".act h2 button");
export async function openAct(page, title) {
  await acts(page).filter({ hasText: title }).click();
  await skipPrediction(page);
}

export async function type(page, text) {
  await page.getByRole("tablist", { name: "Files" }).getByRole("tab").first().click();
  await editor(page).fill(text);
}

/** Types `to` in place of `from`, and returns the whole new text. */
export async function replace(page, from, to) {
  const old = await editor(page).inputValue();
  const text = old.replace(from, to);
  assert.notEqual(text, old, `the code has no ${from}`);
  await type(page, text);
  return text;
}

/** Presses Run, and waits until it stops. */
export async function run(page) {
  await button(page, "Run").click();
  await page.locator('.narration[aria-busy="false"]').waitFor();
}

/** Runs on past any goal. */
export async function runToEnd(page) {
  do await run(page);
  while (await button(page, "Run").isEnabled());
}

export async function check(page) {
  await button(page, "Check").click();
  await shows(verdict(page), /^(Verified|Violation|Inconclusive|Cannot check)/);
  return verdict(page).textContent();
}
