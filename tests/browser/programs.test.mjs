// Whole programs in the sandbox: files, hosts, terminals, explanations and the hunt.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { dist } from "./harness.mjs";
import { browserTests, button, download, editor, narration, position, run, shows, verdict } from "./lab.mjs";
import { assertAccessible, assertFits } from "./looks.mjs";
import { configure, field, finish, group, menu, openSandbox, openTab, press, rested, screen } from "./sandbox.mjs";

const test = browserTests();
const PING_PONG = "Ping-pong over TCP and verbs";
const example = (file) => readFileSync(join(dist, "examples", file), "utf8");
const explanations = (page) => group(page, "Explanations");
const host = (page, name) => group(page, `Host ${name}`);
const scratch = mkdtempSync(join(tmpdir(), "rdma-lab-"));
after(() => rmSync(scratch, { recursive: true }));

function folderOf(name, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, name, path)), { recursive: true });
    writeFileSync(join(scratch, name, path), contents);
  }
  return join(scratch, name);
}

/** Drags as the desktop would. */
async function drop(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

async function enter(control, text) {
  await control.fill(text);
  await control.press("Enter");
}

const tutorial = folderOf("tutorial", {
  "src/server.c": `\ufeff${example("cm-server.c").replaceAll("\n", "\r\n")}`,
  "src/CLIENT.C": Buffer.from(`/* caf\xe9 */\n${example("cm-client.c")}`, "latin1"),
  "include/cm.h": example("cm.h"),
  "notes.cpp": "class A {};",
  ".git/HEAD": "ref",
});

for (const [way, open] of [
  ["opened", (page) => page.getByLabel("Open folder").setInputFiles(tutorial)],
  ["dropped", (page) => drop(page, [tutorial])],
]) {
  test(`a folder that is ${way} runs as server and client, on the port that the server prints`, async (page) => {
    await openSandbox(page);
    await open(page);
    await shows(page.locator(".banner"), /Opened 3 files.*notes\.cpp: left out, since the lab runs C and not C\+\+/);
    await page.reload();
    await run(page);
    await shows(narration(page), "Your move");
    const [port] = (await screen(page, "server").textContent()).match(/\d+/);
    await field(page, "Arguments of client").press("End");
    await page.keyboard.type(` ${port}\n`);
    await shows(screen(page, "client"), "answered: HELLO");
    await shows(host(page, "client"), "exited with 0");
    assert.equal(await explanations(page).count(), 0);
  });
}

test("a host reads a data file and its -D values, and what it writes can be downloaded", async (page) => {
  const copier = `#include <stdio.h>
int main(void) { FILE *in = fopen("in.bin", "r"), *out = fopen("out.bin", "w");
  for (int byte; (byte = getc(in)) != EOF;) putc(byte + STEP, out); return fclose(out); }`;
  const folder = folderOf("copier", { "copy.c": copier, "in.bin": Buffer.from([0, 13, 10, 254]) });
  await openSandbox(page);
  await page.getByLabel("Open files").setInputFiles(readdirSync(folder).map((file) => join(folder, file)));
  await shows(narration(page), /does not compile.*STEP/);
  await page.getByText("Set-up").click();
  await field(page, "-D values").fill("STEP=1");
  await run(page);
  await page.getByText("1 file written").click();
  const file = await download(page, button(page, /^Download .*out\.bin$/));
  assert.deepEqual([...readFileSync(file.path)], [1, 14, 11, 255]);
});

test("files are added, renamed, deleted and restored", async (page) => {
  await openSandbox(page, "Your own program");
  await editor(page).fill("int seven(void);\nint main(void) { return seven(); }");
  await button(page, "Files").click();
  await enter(field(page, "Name of a new file"), "seven.c");
  await field(page, "seven.c").fill("int seven(void) { return 7; }");
  await button(page, "Files").click();
  await enter(field(page, "Name of seven.c"), "main.c");
  await shows(page.getByRole("dialog", { name: "Files" }), "the name is taken");
  await enter(field(page, "Name of seven.c"), "lib/7.c");
  await button(page, "Delete lib/7.c").click();
  await page.reload();
  await shows(narration(page), "does not compile");
  await button(page, "Files").click();
  await button(page, "Restore lib/7.c").click();
  await page.keyboard.press("Escape");
  await run(page);
  await shows(host(page, "host"), "exited with 7");
});

test("the downloaded program builds with make", async (page) => {
  await openSandbox(page, "rdma_cm client and server");
  const file = await download(page, button(page, "Download program"));
  execFileSync("tar", ["xf", file.path], { cwd: scratch });
  execFileSync("make", ["CC=gcc"], { cwd: join(scratch, "rdma-lab") });
  assert.deepEqual(readdirSync(join(scratch, "rdma-lab/bin")), ["client", "server"]);
});

test("two terminals chat, and Ctrl-D hangs up", async (page) => {
  await openSandbox(page, "Chat between terminals");
  await run(page);
  await enter(field(page, "Input of client"), "<b>far</b>");
  await shows(screen(page, "server"), "peer: <b>far</b>");
  await rested(page);
  await page.keyboard.type("r f 1\n");
  await shows(screen(page, "server"), "peer: r f 1");
  await page.keyboard.press("Control+d");
  await shows(host(page, "server"), "exited with 0");
});

test("an explanation leads to the lines on both hosts, and can be hidden", async (page) => {
  await openSandbox(page, PING_PONG);
  await field(page, "Arguments of client").fill("-s 128 server");
  await menu(page, "Run to").selectOption("Error");
  await run(page);
  await shows(explanations(page), /Cause.*128.*Fix/);
  const line = await explanations(page).locator(".quote", { hasText: "ibv_post_recv" }).getByRole("button").first();
  await line.click();
  const caretLine = await editor(page).evaluate((it) => it.value.slice(0, it.selectionStart).split("\n").length);
  assert.equal(`ping-pong.c:${caretLine}`, await line.textContent());
  const stopped = await position(page);
  await configure(page, { "Hide explanations": true });
  assert.deepEqual([await explanations(page).count(), await page.locator(".narration .note").count()], [0, 0]);
  assert.equal(await position(page), stopped);
});

test("a watchpoint stops the run when its value changes", async (page) => {
  await openSandbox(page, PING_PONG);
  await openTab(page, "Variables");
  await enter(field(page, "Expression to watch"), "received");
  await run(page);
  await run(page);
  await shows(narration(page), "from 1 to 2");
  await press(page, "Stop watching");
  await run(page);
  await shows(narration(page), "The run has finished");
});

test("a hostile seed with loss gives what rdmalab run gives", async (page) => {
  await openSandbox(page, PING_PONG);
  await configure(page, { Timing: "Hostile", Seed: "5", "Loss, in per cent": "1" });
  await finish(page);
  const hosts = ["--host", "server=ping-pong.c", "--host", "client=ping-pong.c -- server"];
  const options = ["run", "--timing", "hostile", "--seed", "5", "--loss", "0.01", ...hosts];
  const { stdout } = spawnSync(process.env.RDMALAB, options, { cwd: join(dist, "examples"), encoding: "utf8" });
  assert.equal(await screen(page, "client").textContent(), stdout.match(/client: (1000 round.*\n)/)[1]);
});

test("a bad schedule is found in the worker and loads into the timeline", async (page) => {
  await openSandbox(page, "A race to find");
  await Promise.all([page.waitForEvent("worker"), button(page, "Find a bad schedule").click()]);
  await shows(verdict(page), /^Violation/);
  await press(page, "Load this run");
  await shows(page.getByRole("tabpanel", { name: "Hosts" }), "RNR retry counter exceeded");
  await press(page, "Back to ordinary runs");
  assert.equal(await finish(page), "received: question\nreceived: answer\n");
});

test("a long hunt shows its progress and can be cancelled", async (page) => {
  await openSandbox(page, PING_PONG);
  await configure(page, { "Runs to find a bad schedule": "100,000" });
  await button(page, "Find a bad schedule").click();
  await shows(page.locator(".counts"), "of 100,000 runs");
  await button(page, "Cancel").click();
  await shows(verdict(page), "there is no verdict");
});

/** Calls `inspect` on each part of the page, with eight hosts at the end. */
async function tour(page, inspect) {
  await openSandbox(page, "A race to find");
  await button(page, "Find a bad schedule").click();
  await shows(verdict(page), /^Violation/);
  await inspect();
  await press(page, "Load this run");
  for (const fold of ["Set-up", "ibv_devinfo"]) await host(page, "client").getByText(fold).click();
  await inspect();
  for (const tab of ["Settings", "Variables"]) await openTab(page, tab).then(inspect);
  await button(page, "Files").click();
  await button(page, "Delete race.c").click();
  await inspect();
  await button(page, "Close").click();
  await menu(page, "Program").selectOption("rdma_cm client and server");
  for (let count = 2; count < 8; count++) await press(page, "Add a host");
  await run(page);
  for (const tab of ["Hosts", "Fabric", "Packets"]) await openTab(page, tab).then(inspect);
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing in a program's forms, ${colorScheme}`, (page) => tour(page, () => assertAccessible(page)), {
    colorScheme,
  });
}

for (const [width, height] of [[1280, 720], [375, 667]]) {
  test(
    `a program's forms fit ${width} pixels`,
    (page) => tour(page, () => assertFits(page, { vertically: width > 1000 })),
    { viewport: { width, height } },
  );
}

test("a dropped share file may be larger than a program's files", async (page) => {
  const sample = readFileSync(join(import.meta.dirname, "../../crates/web/src/model/visit/file-v1.json"), "utf8");
  const folder = folderOf("shared", { "run.json": sample + " ".repeat(2 << 20) });
  await page.goto("#/open");
  await page.getByRole("heading", { name: "Open a file or lesson" }).waitFor();
  await drop(page, [join(folder, "run.json")]);
  await page.getByText("This is a shared copy").waitFor();
});
