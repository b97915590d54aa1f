import assert from "node:assert/strict";
import { browserTests, button, lessons, openLesson, shows, type } from "./lab.mjs";

const test = browserTests();
const lesson = "ipoib-cm-race";
const cards = (page) => page.locator('a.card[href^="#/lesson/"]');
const key = `rdma-lab/lesson/${lesson}`;
const alerts = (page) => page.getByRole("alert");
const stored = (page) => page.evaluate((key) => localStorage.getItem(key), key);

test("the home page explains itself and shows progress", async (page) => {
  await openLesson(page, lesson);
  await button(page, "Show me").click();
  await page.getByRole("link", { name: "RDMA Lab" }).click();
  await page.getByText("remote direct memory access").waitFor();
  const card = page.locator(`a.card[href="#/lesson/${lesson}"]`);
  await shows(card, /\d of \d acts/);
  await page.getByRole("link", { name: `Continue: ${await card.getByRole("heading").textContent()}` }).waitFor();
  assert.equal(await cards(page).count(), lessons.length);
});

test("addresses that lead nowhere say so", async (page) => {
  const headings = { "#/nothing": "No such page", "#/lesson/nothing": "No such lesson" };
  for (const [hash, heading] of Object.entries(headings)) {
    await page.goto(hash);
    await shows(page.getByRole("heading"), heading);
  }
});

test("a failed fetch names the file, and can be retried", async (page) => {
  await page.route("**/lesson.txt", (route) => route.abort(), { times: 1 });
  await page.goto(`#/lesson/${lesson}`);
  await shows(alerts(page), /lesson\.txt could not be fetched/);
  await button(page, "Try again").click();
  await button(page, "Step").waitFor();
});

test("one broken lesson does not hide the others", async (page) => {
  await page.route(`**/${lesson}/lesson.toml`, (route) => route.fulfill({ body: "format = 99" }));
  await page.goto("./");
  await shows(alerts(page), "format 99");
  assert.equal(await cards(page).count(), lessons.length - 1);
});

test("missing WebAssembly is reported", async (page, problems) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("./");
  await shows(alerts(page), "The lab did not load");
  problems.length = 0;
});

test(
  "the theme follows the system until it is switched",
  async (page) => {
    const isDark = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
    await page.goto("./");
    assert.equal(await isDark(), true);
    await button(page, "Switch between light and dark").click();
    await page.reload();
    assert.equal(await isDark(), false);
  },
  { colorScheme: "dark" },
);

for (const [record, notice] of [
  ["{not json", "damaged"],
  ['{"version":2}', "newer RDMA Lab"],
]) {
  test(`a record that is ${notice} is replaced only on request`, async (page) => {
    await page.goto("./");
    await page.evaluate(([key, record]) => localStorage.setItem(key, record), [key, record]);
    await openLesson(page, lesson);
    await type(page, "/* mine */");
    await shows(alerts(page), notice);
    assert.equal(await stored(page), record);
    await button(page, "Replace it with this tab's work").click();
    assert.match(await stored(page), /mine/);
  });
}

test("blocked storage is announced, and the lab still works", async (page) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  );
  await openLesson(page, lesson);
  await shows(alerts(page), "blocks storage");
  await button(page, "Show me").click();
  await page.getByText("Goal reached").waitFor();
});

test("full storage is announced, and saving resumes when there is room", async (page) => {
  await openLesson(page, lesson);
  await page.evaluate(() => {
    for (let size = 1 << 23; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // The next is half the size.
      }
    }
  });
  await type(page, "/* first */");
  await shows(alerts(page), "storage is full");
  await page.evaluate(() => localStorage.clear());
  await type(page, "/* second */");
  assert.match(await stored(page), /second/);
  assert.equal(await page.getByText("storage is full").count(), 0);
});

test("a second tab does not overwrite the first one's work", async (page) => {
  const other = await page.context().newPage();
  await openLesson(page, lesson);
  await openLesson(other, lesson);
  await type(page, "/* first */");
  await other.waitForFunction((key) => localStorage.getItem(key)?.includes("first"), key);
  await type(other, "/* second */");
  await shows(alerts(other), "Another tab");
  assert.match(await stored(page), /first/);
});
