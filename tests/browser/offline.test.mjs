// The service worker, against a server that goes away or is updated.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { dist, serve } from "./harness.mjs";
import { browserTests, button, check, shows } from "./lab.mjs";

const test = browserTests();
const LESSON = "qp-cap-overflow";
const allowed = { serviceWorkers: "allow" };
const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const idOf = (folder) => JSON.parse(readFileSync(join(folder, "release.json"), "utf8")).id;

/** The same site with one lesson changed, stamped as a release of its own. */
function nextRelease() {
  const folder = mkdtempSync(join(tmpdir(), "rdma-lab-release-"));
  cpSync(dist, folder, { recursive: true, filter: (path) => !path.includes(`app-${idOf(dist)}`) });
  cpSync(source("static/app"), join(folder, "app"), { recursive: true });
  for (const page of ["index.html", "embed.html"]) {
    writeFileSync(join(folder, page), readFileSync(join(dist, page), "utf8").replaceAll(`app-${idOf(dist)}`, "app"));
  }
  rmSync(join(folder, "release.json"));
  appendFileSync(join(folder, "lessons", LESSON, "mthca_qp.c"), "/* second release */\n");
  execFileSync(source("scripts/stamp.sh"), { env: { ...process.env, TRUNK_STAGING_DIR: folder } });
  return folder;
}

async function withServer(known, body) {
  const [server, next] = [await serve(dist), nextRelease()];
  known.push(server.base);
  try {
    await body(server, next);
  } finally {
    server.close();
    rmSync(next, { recursive: true });
  }
}

const takesOver = (page) =>
  page.evaluate(() => new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", () => resolve())));
const isControlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);
const isSecond = async (page) => /second release/.test(await page.getByRole("textbox", { name: "mthca_qp.c" }).inputValue());

test(
  "after one visit everything works with no server",
  (page, _, { known }) =>
    withServer(known, async (server) => {
      await page.goto(server.base);
      await isControlled(page);
      server.close();
      await page.goto(`${server.base}?again#/lesson/${LESSON}`);
      assert.match(await check(page), /^Violation/);
      await page.goto(`${server.base}#/sandbox?run=short-receive`);
      await button(page, "Finish").click();
      await page.locator(".explanation").first().waitFor();
      await page.goto(`${server.base}embed.html?lesson=${LESSON}`);
      await button(page, "Step").click();
    }),
  allowed,
);

test(
  "an open page keeps its release, a reload gets the next, and that is then kept",
  (page, _, { known }) =>
    withServer(known, async (server, next) => {
      await page.goto(server.base);
      await isControlled(page);
      server.folder = next;
      await page.locator(`a.card[href="#/lesson/${LESSON}"]`).click();
      assert.equal(await isSecond(page), false);
      await page.reload();
      await takesOver(page);
      assert.equal(await isSecond(page), true);
      server.close();
      await page.reload();
      assert.equal(await isSecond(page), true);
    }),
  allowed,
);

test("with no service worker, an open page refuses the next release's files", (page, _, { known }) =>
  withServer(known, async (server, next) => {
    await page.goto(server.base);
    const card = page.locator(`a.card[href="#/lesson/${LESSON}"]`);
    await card.waitFor();
    server.folder = next;
    await card.click();
    await shows(page.getByRole("alert"), "has been updated");
    await button(page, "Try again").click();
    assert.equal(await isSecond(page), true);
  }));
