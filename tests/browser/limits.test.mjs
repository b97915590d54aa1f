// The limits of docs/limits.md where the stack is small: on the page, and in the worker.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import * as lab from "./lab.mjs";
import { openSandbox, openTab, press, rested } from "./sandbox.mjs";

const { button, narration, shows, pack } = lab;
const test = lab.browserTests();
const scratch = mkdtempSync(join(tmpdir(), "rdma-lab-limits-"));
after(() => rmSync(scratch, { recursive: true }));

const read = (path) => readFileSync(new URL(`../../crates/${path}`, import.meta.url), "utf8");
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const GLOBALS = "int x = 1, a[2]; struct s { struct s *p; } s = { &s }; int f(int v) { return v; }\n";
const inMain = (body) => `${GLOBALS}int main(void) {\n${body}\n}\n`;

const NESTS = [
  ...read("cvm/tests/nests.txt").trimEnd().split("\n").map((line) => line.split("@")),
  ["#define F(y) y\nx = ", "F(", "x", ")", ";"],
  ["#if ", "(", "1", ")", "\n#endif"],
  ["#if ", "- ", "1", "", "\n#endif"],
  ["#if ", "0 ? 0 : ", "1", "", "\n#endif"],
];

const CHAINS = [
  `x = 0${" + x".repeat(20_000)};`,
  `x = x${" && x".repeat(20_000)};`,
  `x = (x${", x".repeat(20_000)});`,
  `${numbered(8_000, (n) => `if (x == ${n + 2}) x++; else `)};`,
  `switch (x) { ${numbered(10_000, (n) => `case ${n}: `)}; }`,
  `${numbered(10_000, (n) => `l${n}: `)};`,
  `int y[] = { ${"1, ".repeat(20_000)} };`,
  `struct t0 { int y; }; ${numbered(5_000, (n) => `struct t${n + 1} { struct t${n} m; };`)} struct t5000 y = { 1 }, z = y;`,
  `#define M0 1\n${numbered(5_000, (n) => `#define M${n + 1} M${n}\n`)}x = M5000;`,
  `${"#if 1\n".repeat(10_000)}${"#endif\n".repeat(10_000)}`,
];

/** A nest at the greatest depth that the command line takes, and one deeper. */
function edgeOf([first, open, middle, close, last]) {
  const body = (depth) => first + open.repeat(depth) + middle + close.repeat(depth) + last;
  let [within, past] = [1, 1024];
  while (past - within > 1) {
    const depth = (within + past) >> 1;
    writeFileSync(join(scratch, "main.c"), inMain(body(depth)));
    const { status } = spawnSync(process.env.RDMALAB, ["run", "main.c"], { cwd: scratch });
    assert.ok(status === 0 || status === 125, `${open} gives ${status}`);
    if (status === 0) within = depth;
    else past = depth;
  }
  assert.ok(within >= 20 && past < 1024, `${open} is taken to ${within}`);
  return { within: body(within), past: body(past) };
}

let known;
const edges = () => (known ??= NESTS.map(edgeOf));

const visit = (page, shown) => page.goto(pack(JSON.stringify({ shown })));

/** Opens the template lesson, with some of its files changed. */
function openLesson(page, changes = {}) {
  const names = ["lesson.toml", "lesson.md", "main.c", "note.c", "note.h", "variants/sleep.c", "variants/complete_first.c"];
  const text = (name) => (changes[name] ?? String)(read(`cli/template/${name}`));
  return visit(page, { lesson: { folder: Object.fromEntries(names.map((name) => [name, text(name)])) } });
}

/** Replaces the code, and waits until it has been compiled. */
async function compile(page, source) {
  // Typing so much would be slow, and the browser's own work.
  await lab.editor(page).evaluate((area, text) => {
    area.value = text;
    area.dispatchEvent(new Event("input", { bubbles: true }));
  }, source);
  await narration(page).filter({ hasNotText: "Editing…" }).waitFor();
}

async function assertEnds(page, source, words) {
  await compile(page, source);
  await press(page, "Finish");
  assert.match(await narration(page).textContent(), words, source.slice(0, 200));
}

async function assertRefused(page, source, words) {
  await compile(page, source);
  assert.match(await page.locator(".diagnostics").textContent(), words, source.slice(0, 200));
}

async function openEditor(page) {
  await openSandbox(page, "Your own program");
  await openTab(page, "Variables");
}

test("on the page, each kind of nesting runs at its limit and is refused one deeper", async (page) => {
  await openEditor(page);
  for (const { within, past } of edges()) {
    await assertEnds(page, inMain(within), /has finished/);
    await assertRefused(page, inMain(past), /lab's limit/);
  }
});

test("on the page, long chains are not nesting", async (page) => {
  await openEditor(page);
  for (const chain of CHAINS) await assertEnds(page, inMain(chain), /has finished/);
});

test("the worker takes the same nesting and chains", async (page) => {
  let workers = 0;
  page.on("worker", () => workers++);
  await openLesson(page, { "lesson.toml": (text) => text.replace("panels =", "step_bound = 200000\npanels =") });
  await lab.openAct(page, "Fix it");
  const fix = read("cli/template/variants/complete_first.c");
  const functions = (bodies) => `${fix}${GLOBALS}${numbered(bodies.length, (n) => `void g${n}(void) {\n${bodies[n]}\n}\n`)}`;
  for (const bodies of [edges().map((edge) => edge.within), ...CHAINS.map((chain) => [chain])]) {
    await compile(page, functions(bodies));
    assert.match(await lab.check(page), /^Verified/, bodies[0].slice(0, 100));
  }
  assert.ok(workers > 0);
});

test("macros and includes that never end are refused", async (page) => {
  await openEditor(page);
  await assertRefused(page, "#include __FILE__\n", /200 deep/);
  const doubling = `#define M0 ;\n${numbered(40, (n) => `#define M${n + 1} M${n} M${n}\n`)}M40`;
  await assertRefused(page, doubling, /tokens.*lab's limit/);
});

test("a run works at its limits, and stops by name past them", async (page) => {
  await openEditor(page);
  const headers = ["pthread", "stdio", "stdlib", "string", "unistd"].map((name) => `#include <${name}.h>\n`).join("");
  const calls = (count) => `int f(int n) { return n > 2 ? f(n - 1) : 0; }\nint main(void) { return f(${count}); }`;
  // All in one step, since each frame draws a card for every thread.
  const threads = (count) => `${headers}void *f(void *p) { return p; }
    int main(void) { pthread_t t; ${"pthread_create(&t, 0, f, 0), ".repeat(count - 1)} exit(0); }`;
  const heap = (mebibytes) => `${headers}char b[1 << 20];
    int main(void) { for (int i = 0; i < sizeof b; i += 256) b[i] = 1;
      for (int i = 1; i < ${mebibytes}; i++) memcpy(malloc(sizeof b), b, sizeof b); }`;
  const output = (mebibytes) => `${headers}int main(void) { printf("%*d", ${mebibytes} << 20, 1); }`;
  const limits = [[calls, 100_000, /100000 calls/], [threads, 4_096, /4096 threads/], [heap, 255, /256 MiB/], [output, 16, /16 MiB/]];
  for (const [source, limit, words] of limits) {
    await assertEnds(page, source(limit), /has finished/);
    await assertEnds(page, source(limit + 1), words);
  }
});

test("a check that needs too much memory is inconclusive", async (page) => {
  await openLesson(page, { "note.c": () => read("cli/tests/cli/greedy.c") });
  await lab.openAct(page, "Fix it");
  assert.match(await lab.check(page), /^Inconclusive.*1 GiB of memory/s);
});

test("a story may nest as deeply as its size allows", async (page) => {
  const nests = [["> ", ""], ["- ", ""], ["*a ", " a*"], ["**a ", " a**"], ["[", "](#)"], ["![", "](#)"], ["<b>", "</b>"]];
  for (const [index, [open, close]] of nests.entries()) {
    const [depth, word] = [Math.floor(250_000 / (open + close).length), `bottom${index}`];
    await openLesson(page, { "lesson.md": (text) => `${open.repeat(depth)}${word}${close.repeat(depth)}\n\n${text}` });
    await shows(page.locator(".introduction"), word);
    await button(page, "Step").click();
    await rested(page);
  }
  await openLesson(page, { "lesson.md": (text) => text.padEnd((256 << 10) + 1) });
  await shows(page.getByRole("alert"), "limit of 256 KiB");
});

test("a manifest nests 64 deep, in any way", async (page) => {
  const nests = [
    (depth) => `x = ${"[".repeat(depth)}${"]".repeat(depth)}`,
    (depth) => `x = ${"{ x = ".repeat(depth)}1${" }".repeat(depth)}`,
    (depth) => `[${"x.".repeat(depth - 1)}x]\n${"x.".repeat(depth)}x = 1`,
    (depth) => `x = ${`{ ${"x.".repeat(depth / 8 - 1)}x = `.repeat(depth / 8)}1${" }".repeat(depth / 8)}`,
  ];
  for (const nest of nests) {
    for (const [depth, words] of [[64, "unknown key"], [72, "more than 64 deep"]]) {
      await openLesson(page, { "lesson.toml": (text) => `${text}${nest(depth)}\n` });
      await shows(page.getByRole("alert"), words);
    }
  }
});

test("a link holds 8 MiB, however it nests", async (page) => {
  const program = (more) => `{"shown":{"program":{"project":{"files":{"a.c":{"text":"int main(void) {}"}},
    "hosts":[{"name":"h","units":["a.c"]}]}}},"later":${more}}`;
  const open = (json) => page.goto(pack(json));
  const full = program("[".repeat(4_000_000) + "]".repeat(4_000_000)).padEnd(8 << 20);
  await open(full);
  await press(page, "Finish");
  await shows(narration(page), "has finished");
  await open(`${full} `);
  await shows(page.getByRole("alert"), "more than the 8 MiB");
});

test("the fabric page takes 16,384 nodes", async (page) => {
  await page.goto("#/fabric");
  const open = (nodes) => {
    const buffer = Buffer.from(numbered(nodes, (n) => `Hca 1 "h${n}"\n`));
    return page.locator("input[type=file]").first().setInputFiles({ name: "mine", mimeType: "text/plain", buffer });
  };
  await open(16_384);
  await page.getByText("16,384 adapters").first().waitFor();
  await open(16_385);
  await page.getByText("at most 16,384 nodes").first().waitFor();
});
