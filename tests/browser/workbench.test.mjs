import assert from "node:assert/strict";
import * as lab from "./lab.mjs";

const { button, check, editor, narration, openAct, openLesson, position, shows, verdict, versions } = lab;
const test = lab.browserTests();
const inline = (page) => page.getByRole("textbox", { name: "Inline bytes" });

async function bands(page) {
  await page.locator('.range-map[aria-busy="false"]').waitFor();
  const rows = await page.locator(".bands tbody tr").all();
  const cells = await Promise.all(rows.map((row) => row.locator("button, .badge").allTextContents()));
  return cells.map(([from, to, badge]) => `${from} ${to} ${badge.slice(2)}`);
}

test("the range map finds the boundaries, sets the input, and follows the code", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  assert.deepEqual(await bands(page), [
    "0 940 works",
    "941 536,870,860 absurd size",
    "536,870,861 1,073,741,772 wraps",
    "1,073,741,773 2,147,483,580 hangs",
    "2,147,483,581 4,294,967,228 wraps",
    "4,294,967,229 4,294,967,276 wraps",
    "4,294,967,277 4,294,967,295 wraps",
  ]);
  for (const band of await page.locator(".band").all()) assert.ok((await band.boundingBox()).width >= 12);
  await page.getByRole("heading", { name: "(sampled)" }).waitFor();
  await page.getByText("Sampled: the code ran on").waitFor();

  await page.locator(".band.bad").click();
  const value = Number(await inline(page).inputValue());
  assert.ok(value > 1_073_741_773 && value < 2_147_483_580);
  await button(page, "1,073,741,773").click();
  assert.equal(await inline(page).inputValue(), "1073741773");

  await versions(page).selectOption("Unsigned shift");
  assert.ok((await bands(page)).includes("2,147,483,597 4,294,967,228 hangs"));
  await versions(page).selectOption("Limit inline only");
  await inline(page).fill("0");
  await page.getByRole("combobox", { name: "Axis of the map" }).selectOption("Send SGEs");
  assert.match((await bands(page)).join("\n"), /^67,108,862 \S+ hangs$/m);
});

test("inputs take hex, explain a mistake, and restart the run", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  await button(page, "Step").click();
  await inline(page).fill("4294967296");
  await shows(page.getByRole("alert"), "Inline bytes: ");
  assert.equal(await position(page), 1);
  await inline(page).fill("0x40141FF4");
  assert.equal(await position(page), 0);
  assert.equal(await button(page, "The bug report").getAttribute("aria-pressed"), "true");
  await button(page, "Inline = -1").click();
  await lab.runToEnd(page);
  await shows(page.locator(".mismatch"), "add up to 4,294,967,360");
});

test("the bit reaches the sign position, and a long run can be paused and scrubbed", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  await openAct(page, "Make it hang");
  await lab.run(page);
  await page.getByText("Goal reached").waitFor();
  await shows(page.locator(".bar + .reading"), "1,075,060,784 0x40142030");
  assert.equal(await page.locator(".word").last().locator(".set").getAttribute("class"), "set sign");

  // A run keeps pace with the clock, so the two clicks are one frame apart however slow the machine is.
  const label = await button(page, "Run").evaluate(async (control) => {
    control.click();
    await new Promise((resolve) => requestAnimationFrame(resolve));
    const text = control.textContent;
    control.click();
    return text;
  });
  assert.match(label, /Pause/);
  assert.ok((await position(page)) < 9_000);
  await lab.runToEnd(page);
  assert.ok((await page.locator(".block").count()) < 20);

  const end = await position(page);
  await page.locator(".block").nth(2).click();
  assert.equal(await page.locator(".block").nth(2).getAttribute("class"), "block lane-0 current");
  await lab.slider(page).press("Home");
  await lab.slider(page).press("ArrowRight");
  assert.equal(await position(page), 1);
  await lab.slider(page).press("End");
  assert.equal(await position(page), end);
});

test("Run stops at breakpoints set with the pointer or the keyboard", async (page) => {
  await openLesson(page, "duplicate-listen");
  const text = await editor(page).inputValue();
  const lineOf = (code) => text.slice(0, text.indexOf(code)).split("\n").length;
  const [first, second] = [lineOf("init_al_obj"), lineOf("al_cep_listen")];
  await page.locator(".gutter:visible").click({ position: { x: 50, y: first * 20 - 10 } });
  await editor(page).press("ControlOrMeta+Home");
  for (let line = 1; line < second; line++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("F9");
  await page.getByRole("tab", { name: "Variables" }).click();
  for (const line of [first, second]) {
    await lab.run(page);
    assert.equal(await page.locator('.stack [aria-pressed="true"]').textContent(), `__cep_listen listen.c:${line}`);
  }
});

test("the keys step, rewind, choose a thread, run, reset, check and help", async (page) => {
  await openLesson(page, "duplicate-listen");
  for (const [key, expected] of [["ArrowRight", 1], ["ArrowRight", 2], ["ArrowLeft", 1], ["r", 0]]) {
    await page.keyboard.press(key);
    assert.equal(await position(page), expected);
  }
  await openAct(page, "Lift the restriction");
  await page.keyboard.press("2");
  await shows(narration(page), /^closer /);
  await page.keyboard.press("1");
  await shows(narration(page), /^creator /);
  await page.keyboard.press("Space");
  await shows(narration(page), "The run has finished");
  await page.keyboard.press("?");
  await shows(page.getByRole("dialog"), "Undo one step");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Enter");
  await shows(verdict(page), /^Violation/);
});

test("a counterexample switches scenario, says so, and can be rewound", async (page) => {
  await openLesson(page, "duplicate-listen");
  await versions(page).selectOption("The reporter's fix");
  assert.match(await check(page), /^Violation.*The parent closes.*Verified.*A second listen, alone/);
  await button(page, "Load counterexample").click();
  await page.getByText("The scenario is now “The parent closes”").waitFor();
  await page.getByRole("tab", { name: "race.c" }).waitFor();
  await page.locator(".narration .outcome").waitFor();
  await button(page, "Back").click();
  await page.getByRole("group", { name: "Who moves next" }).waitFor();
  await button(page, "Return to this act").click();
  await page.getByRole("tab", { name: "app.c" }).waitFor();
});

/** Makes each of Check's many cases slow. */
async function startLongCheck(page) {
  await openLesson(page, "qp-cap-overflow");
  await versions(page).selectOption("The fix that shipped");
  await bands(page);
  await lab.replace(page, "    /* Refuse", "    for (int i = 0; i < 3000; i++) free(malloc(8));\n$&");
  await button(page, "Check").click();
  await shows(page.locator(".verdict"), /\d of [\d,]+ cases/);
}

test("Check shows progress from a worker, and Cancel ends the worker", async (page) => {
  await startLongCheck(page);
  await button(page, "Step").click();
  assert.equal(await position(page), 1);
  const ended = page.workers().map((worker) => new Promise((resolve) => worker.on("close", resolve)));
  assert.ok(ended.length > 0);
  await button(page, "Cancel").click();
  await shows(verdict(page), /^Cancelled/);
  await button(page, "Revert").click();
  await Promise.all(ended);
  assert.match(await check(page), /^Verified/);
});

const withoutWorkers = {
  "are forbidden": (page) => page.addInitScript(() => delete window.Worker),
  "fail to load": (page) => page.context().route("**/worker.js", (route) => route.abort()),
};
for (const [reason, arrange] of Object.entries(withoutWorkers)) {
  test(`Check runs on the page when workers ${reason}`, async (page) => {
    await arrange(page);
    await startLongCheck(page);
    await button(page, "Cancel").click();
    await versions(page).selectOption("Original");
    assert.match(await check(page), /^Violation/);
  });
}

test("variables show what changed, and markup in output stays text", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await lab.replace(page, '#include "mthca.h"', "#include <stdio.h>\n$&");
  await lab.replace(page, "    int ud = ", `    puts("${markup}");\n$&`);
  await page.getByRole("tab", { name: "Variables" }).click();
  while (!(await narration(page).textContent()).includes("ud")) await button(page, "Step").click();
  await shows(page.locator(".variable.changed"), /^ud int .*0 \(changed\)/);
  await page.getByRole("tab", { name: "Output" }).click();
  await shows(page.getByRole("tabpanel", { name: "Output" }), markup);
  assert.equal(await page.locator(".workbench :is(img, pre b)").count(), 0);
});
