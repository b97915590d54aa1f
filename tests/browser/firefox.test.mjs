// A smoke test in Firefox, which Playwright can drive only in a build of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { dist, serve } from "./harness.mjs";

/** `>>>` looks inside shadow roots. */
async function stepAndCheck(page, within) {
  const press = (name) => page.locator(`${within} button.command[title][aria-disabled="false"]::-p-text(${name})`).click();
  const wait = (selector) => page.waitForSelector(`${within} ${selector}`, { visible: true, timeout: 90_000 });
  await wait(".narration");
  await press("Step");
  await wait(".counter::-p-text(step 1 of 1)");
  await press("Check");
  const headline = await wait(".verdict.unfolded .headline");
  assert.match(await headline.evaluate((element) => element.textContent), /^Violation/);
  assert.notEqual(await headline.evaluate((element) => getComputedStyle(element).position), "static");
}

test("Firefox steps and checks a lesson, on the site and in an embed", async (context) => {
  const server = await serve(dist);
  context.after(() => server.close());
  server.pages["host.html"] =
    '<!doctype html><script type="module" src="embed.js"></script><rdma-lab lesson="ipoib-cm-race"></rdma-lab>';
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "firefox-esr", timeout: 90_000 });
  context.after(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(`${server.base}#/lesson/qp-cap-overflow`);
  await stepAndCheck(page, "#site");
  await page.goto(`${server.base}host.html`);
  await stepAndCheck(page, "rdma-lab >>>");
  assert.deepEqual(errors, []);
});
