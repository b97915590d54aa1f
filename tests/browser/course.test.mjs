// What surrounds the lessons: the map, the glossary, the reference, progress files and the instructor's pages.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dist } from "./harness.mjs";
import * as lab from "./lab.mjs";
import { assertAccessibleInBothThemes, assertFits } from "./looks.mjs";

const { button, download, openLesson, shows, type } = lab;
const test = lab.browserTests();
const FIRST = "first-message";
const tip = (page) => page.getByRole("tooltip");
const phone = { viewport: { width: 375, height: 667 }, hasTouch: true };
const routes = {
  "#/": "a.card .tick",
  "#/reference": "article",
  "#/teach": "fieldset",
  [`#/assignment?lessons=${FIRST},gone`]: "a.card",
  "#/open": ".picker",
  [`#/lesson/${FIRST}?present`]: ".narration",
  "#/sandbox?run=short-receive": ".narration",
  "#/share/1.x": "h1",
};

test("axe finds nothing on any route", async (page) => {
  for (const [route, sign] of Object.entries(routes)) {
    await page.goto(route);
    await page.locator(sign).first().waitFor();
    await assertAccessibleInBothThemes(page);
  }
});

test(
  "every route fits a phone",
  async (page) => {
    for (const [route, sign] of Object.entries(routes)) {
      await page.goto(route);
      await page.locator(sign).first().waitFor();
      await assertFits(page, { vertically: false });
    }
  },
  phone,
);

/** Takes whatever the goal card offers, until the lesson is complete. */
async function finishLesson(page, activate) {
  await page.goto(`#/lesson/${FIRST}`);
  const [card, asked] = [page.locator(".goal"), new Set()];
  await card.waitFor();
  while (!(await page.getByText("Lesson complete").isVisible())) {
    if (await button(card, "Skip").isVisible()) {
      asked.add(await card.textContent());
      await activate(card.locator(".option").first());
    } else if (await card.getByText("Your goal").isVisible()) {
      await activate(button(card, "Show me"));
      await card.getByText("Goal reached").waitFor();
    } else {
      await activate(card.locator(".primary"));
    }
  }
  assert.ok(asked.size > 0);
}

test("a lesson can be finished by keyboard alone", (page) =>
  finishLesson(page, async (control) => {
    for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
      assert.ok(presses < 200, "Tab never gets there");
      if (await page.locator("textarea:focus").count()) await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  }));

test("a lesson can be finished by touch on a phone", (page) => finishLesson(page, (control) => control.tap()), phone);

test("a prediction is settled by the run, and can be asked again", async (page) => {
  await page.goto("#/lesson/qp-cap-overflow");
  await lab.acts(page).nth(1).click();
  await page.locator(".option").first().click();
  assert.equal(await page.locator(".predicted").count(), 0);
  await button(page, "Show me").click();
  await shows(page.locator(".predicted"), /✕ You predicted.*negative number/);
  await button(page, "Ask again").click();
  await button(page, "A negative number").click();
  await shows(page.locator(".predicted"), "✓ As you predicted");
});

test("terms explain themselves on hover and focus, and names in the editor too", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  const term = page.locator(".story abbr[tabindex]", { hasText: /^QPs?$/ }).first();
  await term.hover();
  await shows(tip(page), "queue pair");
  await page.keyboard.press("Escape");
  await tip(page).waitFor({ state: "detached" });
  await term.focus();
  await shows(tip(page), "queue pair");

  await type(page, "int x = IBV_WC_RNR_RETRY_EXC_ERR");
  await shows(page.locator(".highlight").first(), "int x =");
  await page.keyboard.press("F1");
  const { names } = JSON.parse(readFileSync(join(dist, "reference/glossary.json"), "utf8"));
  const meaning = names.IBV_WC_RNR_RETRY_EXC_ERR.replaceAll("`", "");
  await shows(tip(page), meaning);
  await page.keyboard.press("Escape");
  const name = await page.locator(".editor:not([hidden]) .highlight [data-tip]").boundingBox();
  await page.mouse.move(name.x + 9, name.y + 5);
  await shows(tip(page), meaning);
});

test(
  "a term explains itself on a tap",
  async (page) => {
    await openLesson(page, "qp-cap-overflow");
    await page.locator(".story abbr", { hasText: /^QPs?$/ }).first().tap();
    await shows(tip(page), "queue pair");
    await assertFits(page, { vertically: false });
  },
  phone,
);

test("a number in the reference leads to a run that produces it", async (page) => {
  await page.goto("#/reference");
  await page.getByRole("searchbox").fill("status 13");
  assert.equal(await page.locator("article").count(), 1);
  await page.getByRole("link", { name: "See it happen: IBV_WC_RNR_RETRY_EXC_ERR" }).click();
  await button(page, "Finish").click();
  await shows(page.locator(".explanation").first(), "RNR_RETRY_EXC_ERR");
});

test("an assignment is worked, handed in, graded and imported elsewhere", async (page, _, { site }) => {
  await page.goto("#/teach");
  await page.getByRole("checkbox").first().check();
  await page.getByRole("textbox", { name: "Title" }).fill("<b>Week</b> 1 & 2");
  await page.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await shows(page.locator("h1"), "<b>Week</b> 1 & 2");
  assert.equal(await page.locator("a.card").count(), 1);
  await page.locator("a.card").click();
  await type(page, "/* handed in */");
  await page.getByRole("link", { name: "Assignment", exact: true }).click();
  await page.getByRole("textbox", { name: "Your name" }).fill("=1+1");
  const file = await download(page, button(page, "Export progress"));

  const folder = mkdtempSync(join(tmpdir(), "rdma-lab-grade-"));
  writeFileSync(join(folder, file.name), file.text);
  const table = execFileSync(process.env.RDMALAB, ["grade", join(folder, file.name)], { encoding: "utf8" });
  rmSync(folder, { recursive: true });
  assert.match(table, new RegExp(`'=1\\+1.*${FIRST}`));

  const { page: other } = await site.newPage();
  await openLesson(other, FIRST);
  await type(other, "/* already here */");
  await other.goto("#/");
  await lab.upload(other, "Import progress", file.name, "{}");
  await shows(other.getByRole("status"), "Nothing was imported");
  await lab.upload(other, "Import progress", file.name, file.text);
  await shows(other.getByRole("status"), "Imported 1 record");
  assert.match(await other.evaluate((key) => localStorage.getItem(key), `rdma-lab/lesson/${FIRST}`), /already here.*handed in/);
  await other.context().close();
});

test(
  "the presenter's view is larger, fits a projector, and still takes clicks where they land",
  async (page) => {
    await openLesson(page, "qp-cap-overflow");
    const height = async () => (await button(page, "Step").boundingBox()).height;
    const before = await height();
    await button(page, "Present").click();
    assert.ok((await height()) > 1.5 * before);
    await assertFits(page, { vertically: true });
    await page.keyboard.press("ArrowRight");
    await shows(page.locator(".counter"), "step 1 of");
    await button(page, "Reset").click();
    await page.locator(".editor:not([hidden])").evaluate((editor) => editor.scrollTo(0, 0));
    const gutter = await page.locator(".editor:not([hidden]) .gutter").boundingBox();
    await page.mouse.click(gutter.x + 30, gutter.y + 9.5 * 20 * 1.6);
    assert.equal(await page.locator(".breakpoint").textContent(), "10");
  },
  { viewport: { width: 1920, height: 1080 } },
);
