// Links, files and exports, and lessons from elsewhere.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { dist } from "./harness.mjs";
import * as lab from "./lab.mjs";
import { assertAccessibleInBothThemes } from "./looks.mjs";
import { openSandbox, openTab, paste, press, stepByPacket } from "./sandbox.mjs";

const { button, download, editor, narration, openLesson, pack, position, shared, shows, type } = lab;
const test = lab.browserTests();
const LESSON = "qp-cap-overflow";
const unpack = (link) => JSON.parse(inflateSync(Buffer.from(link.split("#/share/1.")[1], "base64url")));

test("a link leaves the reader's draft alone until it is copied, and then adds to it", async (page) => {
  await openLesson(page, LESSON);
  const original = await editor(page).inputValue();
  await type(page, `/* sender */${original}`);
  const link = await shared(page, "Link");
  await type(page, `/* reader */${original}`);
  const record = () => page.evaluate((key) => localStorage.getItem(key), `rdma-lab/lesson/${LESSON}`);
  const before = await record();

  await page.goto(link);
  await page.getByText("This is a shared copy").waitFor();
  assert.match(await editor(page).inputValue(), /^\/\* sender/);
  await type(page, `/* changed */${original}`);
  assert.equal(await record(), before);
  await button(page, "Copy to my drafts").click();
  await page.waitForURL(`**/lesson/${LESSON}`);
  assert.match(await record(), /reader.*changed/);
});

test("a sandbox link holds the settings and the packet that was dropped", async (page, _, { site }) => {
  await openSandbox(page);
  await stepByPacket(page, 1);
  await button(page, "Drop").click();
  await stepByPacket(page, 2);
  await openTab(page, "Packets");
  const { page: reader } = await site.newPage();
  await reader.goto(await shared(page, "Link"));
  assert.equal(await narration(reader).textContent(), await narration(page).textContent());
  assert.equal(await reader.locator(".packets").textContent(), await page.locator(".packets").textContent());
  await reader.context().close();
});

test("a link to a bad schedule replays it, until the reader leaves it", async (page) => {
  await openSandbox(page, "A race to find");
  await button(page, "Find a bad schedule").click();
  await press(page, "Load this run");
  const sentence = await narration(page).textContent();
  await page.goto(await shared(page, "Link"));
  await page.getByText("This is a shared copy").waitFor();
  await shows(narration(page), sentence);
  await button(page, "Run as usual").click();
  await press(page, "Finish");
  await shows(narration(page), "The run has finished");
});

test("a lab that cannot follow a link keeps its code and says so", async (page) => {
  await openLesson(page, LESSON);
  await press(page, "Step", 2);
  const visit = unpack(await shared(page, "Link"));
  await page.goto(pack(JSON.stringify({ ...visit, step: 9, moves: [...visit.moves, { act: ["gone", 7] }] })));
  await page.getByText("could follow only 2 of the 9 steps").waitFor();
  assert.equal(await position(page), 2);
  visit.shown.lesson.id = "withdrawn";
  await page.goto(pack(JSON.stringify(visit)));
  await shows(page.locator("pre"), "struct ibv_qp_init_attr");
});

test("bad links are told apart", async (page) => {
  const links = [
    [pack(randomBytes(300).toString("hex")).slice(0, -40), "cut short"],
    [pack(" ".repeat(50 << 20)), "more than the 8 MiB"],
    [`#/share/1.${"A".repeat(1_100_000)}`, "longer than"],
    ["#/share/7.AAAA", "newer RDMA Lab"],
    [pack('{"shown":{"program":{}}}'), "from 1 to 8 hosts"],
  ];
  for (const [link, words] of links) {
    await page.goto(link);
    await shows(page.getByRole("alert"), words);
  }
});

test("work too large for a link travels as a file", async (page) => {
  const source = `/* ${randomBytes(40_000).toString("hex")} */\nint main(void) { return 0; }\n`;
  await paste(page, source);
  await button(page, "Share").click();
  await page.getByText("too large for a link").waitFor();
  await assertAccessibleInBothThemes(page);
  const file = await download(page, button(page, "Download as a file"));
  await page.goto("#/open");
  await lab.upload(page, "Open file", file.name, file.text.slice(0, -9));
  await shows(page.getByRole("alert"), "cut short");
  await lab.upload(page, "Open file", file.name, `\uFEFF${file.text}\r\n`);
  assert.equal(await editor(page).inputValue(), source);
});

test("a run is exported as pictures, text and JSON", async (page) => {
  await openSandbox(page);
  await press(page, "Finish");
  await button(page, "Export").click();
  const saved = async (name) => (await download(page, button(page, name))).text;
  for (const [name, words] of [["Ladder as SVG", /SEND/i], ["Picture as SVG", /server/]]) {
    const parse = (text) => new DOMParser().parseFromString(text, "image/svg+xml").querySelector("svg:root:not(:has(parsererror))").textContent;
    assert.match(await page.evaluate(parse, await saved(name)), words);
  }
  assert.match(await saved("Run as text"), /client posts SEND 2/);
  assert.equal(JSON.parse(await saved("Run as JSON")).steps.length, await position(page));
});

test("a lesson from disk keeps its HTML as text, and travels in its link", async (page, _, { site }) => {
  const folder = join(mkdtempSync(join(tmpdir(), "rdma-lab-lesson-")), "mine");
  cpSync(new URL("../../crates/engine/tests/lessons/format-1", import.meta.url), folder, { recursive: true });
  const story = join(folder, "lesson.md");
  const markup = '<img src=x onerror="document.title=1"> [click](javascript:document.title=1)';
  writeFileSync(story, `\uFEFF${markup}\n\n${readFileSync(story, "utf8")}`.replaceAll("\n", "\r\n"));
  await page.goto("#/open");
  await page.getByLabel("Open folder").setInputFiles(folder);
  await press(page, "Step");
  const { page: reader } = await site.newPage();
  await reader.goto(await shared(page, "Link"));
  await shows(reader.locator(".introduction"), "<img src=x");
  assert.deepEqual([await reader.locator(".story :is(img, a)").count(), await position(reader)], [0, 1]);
  assert.match(await lab.check(reader), /^Violation/);
  await reader.context().close();

  rmSync(story);
  await page.reload();
  await page.getByLabel("Open folder").setInputFiles(folder);
  await shows(page.getByRole("alert"), "lesson.md: the file is missing");
  rmSync(join(folder, ".."), { recursive: true });
});

test("a lesson opens by its address, with a record of its own", async (page, _, { site }) => {
  await page.goto("#/open");
  await page.getByRole("textbox").fill(`${site.base}lessons/${LESSON}/lesson.toml`);
  await button(page, "Open address").click();
  await type(page, "/* mine */");
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), [`rdma-lab/folder/${LESSON}`]);
  assert.ok(readFileSync(join(dist, "lessons", LESSON, "lesson.toml"), "utf8").includes(await page.locator("h1").textContent()));
  await page.goto("#/open?lesson=javascript:alert(1)");
  await shows(page.getByRole("alert"), "not an http or https address");
});
