// The sites in examples/, built by their real tools and served under a sub-path.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { dist, serve } from "./harness.mjs";
import { browserTests, button, check, position, shows } from "./lab.mjs";

const test = browserTests();
const scratch = mkdtempSync(join(tmpdir(), "rdma-lab-docs-"));
const servers = [];
after(() => {
  servers.forEach((server) => server.close());
  rmSync(scratch, { recursive: true });
});

function copyExample(name) {
  cpSync(new URL(`../../examples/${name}`, import.meta.url), join(scratch, name), { recursive: true });
  return join(scratch, name);
}

async function start(known, folder, headers) {
  const server = await serve(folder, headers);
  servers.push(server);
  known.push(server.base);
  return server.base;
}

async function useDemos(page, address) {
  await page.goto(address);
  const [lesson, program] = [page.locator("#lesson"), page.locator("#inline")];
  await button(lesson, "Step").click();
  await page.keyboard.press("ArrowRight");
  await shows(lesson.locator(".counter"), "step 2 of");
  assert.match(await check(lesson), /^Verified/);
  await program.scrollIntoViewIfNeeded();
  await button(program, "Finish").click();
  await shows(program.locator(".screen"), "found mlx5_0");
  assert.deepEqual([await position(lesson), page.url()], [2, address]);
}

test("an mdBook with the lab copied in", async (page, _, { known }) => {
  const folder = copyExample("mdbook");
  cpSync(dist, join(folder, "src/lab"), { recursive: true });
  execFileSync("mdbook", ["build", folder], { stdio: "pipe" });
  await useDemos(page, `${await start(known, join(folder, "book"))}demos.html`);
  await page.getByRole("heading", { name: "Your own C" }).click({ position: { x: 400, y: 5 } });
  await page.keyboard.press("ArrowRight");
  await page.waitForURL("**/next.html");
});

test("an MkDocs site with the lab on another origin", async (page, _, { known }) => {
  const folder = copyExample("mkdocs");
  const lab = await start(known, dist, { "access-control-allow-origin": "*" });
  const index = join(folder, "docs/index.md");
  writeFileSync(index, readFileSync(index, "utf8").replace("https://lab.example.org/", lab));
  execFileSync("mkdocs", ["build"], { cwd: folder, stdio: "pipe" });
  await useDemos(page, await start(known, join(folder, "site")));
});
