// <rdma-lab> on made-up pages beside the lab.

import assert from "node:assert/strict";
import { browserTests, button, check, editor, narration, openLesson, position, shared, shows } from "./lab.mjs";
import { assertAccessibleInBothThemes } from "./looks.mjs";

const test = browserTests();
const LESSON = 'lesson="qp-cap-overflow"';
const SUM = `
  #include <stdio.h>
  int twice(int n) { return 2 * n; }
  int main(void)
  {
      int n = 4;
      printf("%d\\n", twice(n));
  }`;
const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'";

async function host(page, { server }, body, head = "") {
  server.pages["host.html"] = `<!doctype html><html lang="en"><title>Host</title>${head}
    <script type="module" src="embed.js"></script><main><h1>Host</h1>${body}</main>`;
  server.requests.length = 0;
  await page.goto("host.html");
  return page.locator("rdma-lab");
}

const call = (lab, method, ...values) => lab.evaluate((lab, [method, values]) => lab[method](...values), [method, values]);

test("ten embeds load when near, share one download, and run apart", async (page, _, { site }) => {
  const labs = await host(page, site, `<rdma-lab ${LESSON}></rdma-lab><p style="height:2000px"></p>`.repeat(10));
  await button(labs.first(), "Step").waitFor();
  assert.equal(await page.locator(".workbench").count(), 1);
  for (let index = 0; index < 10; index++) assert.equal(await call(labs.nth(index), "seek", index), index);
  await editor(labs.nth(8)).fill("mine");
  await editor(labs.nth(9)).fill("broken");
  await shows(narration(labs.nth(9)), "does not compile");
  assert.equal(await page.evaluate(() => localStorage.length), 2);
  for (let index = 0; index < 8; index++) assert.equal(await position(labs.nth(index)), index);
  assert.equal(site.server.requests.filter((file) => file.endsWith(".wasm")).length, 1);
});

test("a script can step it, and hears of goals and verdicts", async (page, _, { site }) => {
  const lab = await host(page, site, `<rdma-lab ${LESSON} step="2"></rdma-lab>`);
  await page.evaluate(() => {
    window.heard = [];
    for (const type of ["goal", "verdict"]) document.addEventListener(type, (event) => window.heard.push(event.detail));
  });
  assert.deepEqual([await call(lab, "step"), await call(lab, "back"), await call(lab, "reset")], [3, 2, 0]);
  await call(lab, "seek", 100_000);
  await call(lab, "check");
  await page.waitForFunction(() => window.heard.length === 2);
  const [goal, verdict] = await page.evaluate(() => window.heard);
  assert.deepEqual([goal.act, verdict.verdict], ["watch", "violation"]);
});

test("it works under the stated policy, with storage blocked", async (page, _, { site }) => {
  await page.addInitScript(() => {
    window.violations = [];
    addEventListener("securitypolicyviolation", (event) => window.violations.push(event.violatedDirective));
    Object.defineProperty(window, "localStorage", { get: () => window.missing.storage });
  });
  const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  const lab = await host(page, site, `<rdma-lab lesson="ipoib-cm-race" step="4"></rdma-lab>`, policy);
  assert.match(await check(lab), /^Violation/);
  assert.match(await lab.locator(".playhead").evaluate((mark) => getComputedStyle(mark).left), /^[1-9]/);
  assert.equal(await lab.getByText("blocks storage").count(), 0);
  await editor(lab).fill("/* mine */");
  await lab.getByText("blocks storage").waitFor();
  assert.deepEqual(await page.evaluate(() => window.violations), []);
});

test("styles and keys stay on their own side", async (page, _, { site }) => {
  const style = "<style>main { font: italic 30px/3 serif; text-transform: uppercase; width: 700px } button { color: red !important }</style>";
  const lab = await host(page, site, `<p class="banner">Host</p><rdma-lab ${LESSON} theme="dark"></rdma-lab>`, style);
  const look = (locator) =>
    locator.evaluate((element) => ["fontStyle", "textTransform", "colorScheme", "display"].map((name) => getComputedStyle(element)[name]));
  assert.deepEqual(await look(narration(lab)), ["normal", "none", "dark", "grid"]);
  assert.deepEqual(await look(page.getByText("Host").nth(1)), ["italic", "uppercase", "normal", "block"]);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await position(lab), await page.evaluate(() => document.activeElement.localName)], [0, "body"]);
  assert.equal(await lab.locator(".embedded").evaluate((frame) => frame.scrollWidth <= 700), true);
});

test("inline C with hidden lines can be edited, and the edit is kept", async (page, _, { site }) => {
  const lab = await host(page, site, `<rdma-lab hide-lines="1-2" panels="code hosts">${SUM}</rdma-lab>`);
  const shown = await editor(lab).inputValue();
  assert.match(shown, /^\/\* … 2 lines hidden … \*\/\nint main/);
  assert.match(await lab.locator(".gutter pre").textContent(), /^1\n3\n4\n/);
  await editor(lab).fill(shown.replace("= 4", "= 21"));
  await button(lab, "Finish").click();
  await shows(lab.locator(".screen"), "42");
  assert.equal(await lab.locator(".timeline").count(), 0);
  await assertAccessibleInBothThemes(page);
  await page.reload();
  await lab.getByRole("combobox", { name: "Program" }).selectOption({ index: 1 });
  assert.match(await editor(lab).inputValue(), /= 21/);
});

test("read-only, autoplay, a starter and an author's folder", async (page, _, { site }) => {
  const labs = await host(
    page,
    site,
    `<rdma-lab readonly autoplay example="send-receive" panels="code fabric"></rdma-lab><rdma-lab src="lessons/duplicate-listen/"></rdma-lab>`,
  );
  await shows(narration(labs.first()), "The run has finished");
  assert.equal(await labs.first().locator("textarea:not([readonly])").count(), 0);
  assert.equal(await call(labs.last(), "step"), 1);
});

test("a wrong attribute is named", async (page, _, { site }) => {
  const mistakes = {
    'lesson="nothing"': "no lesson called nothing",
    [`${LESSON} act="x"`]: "no act x",
    [`${LESSON} variant="x"`]: "no variant x",
    [`${LESSON} step="x"`]: "step is a whole number",
    [`${LESSON} panels="x"`]: "no panel x",
    [`${LESSON} hide-lines="5-2"`]: "not 5-2",
    'src="missing.c"': "no missing.c",
    'share="1.abc"': "cut short",
    "": "some C to run",
  };
  const labs = await host(page, site, Object.keys(mistakes).map((text) => `<rdma-lab ${text}></rdma-lab>`).join(""));
  for (const [index, words] of Object.values(mistakes).entries()) await shows(labs.nth(index).getByRole("alert"), words);
});

test(
  "without JavaScript its content is plain text",
  async (page, _, { site }) => {
    await host(page, site, `<rdma-lab ${LESSON}>A demo of a hang.</rdma-lab>`);
    assert.equal(await page.getByText("A demo of a hang.").isVisible(), true);
  },
  { javaScriptEnabled: false },
);

test("the snippet and the frame from Embed show the current view", async (page, _, { site }) => {
  await openLesson(page, "duplicate-listen");
  for (let step = 0; step < 3; step++) await button(page, "Step").click();
  const sentence = await narration(page).textContent();
  const snippets = [await shared(page, "Snippet"), await shared(page, "Frame, for sites that allow no scripts")];
  const lab = await host(page, site, snippets.join(""));
  assert.equal(await narration(lab).textContent(), sentence);
  await page.locator("iframe").scrollIntoViewIfNeeded();
  assert.equal(await narration(page.frameLocator("iframe")).textContent(), sentence);
  await page.goto("embed.html?lesson=duplicate-listen&step=3&onclick=x");
  assert.equal(await narration(page).textContent(), sentence);
  assert.equal(await page.locator("rdma-lab").getAttribute("onclick"), null);
});

test("a panic is reported in every embed, and an error of the host's is not taken for one", async (page, problems, { site }) => {
  const labs = await host(page, site, `<rdma-lab ${LESSON}></rdma-lab><rdma-lab ${LESSON}></rdma-lab>`);
  await labs.last().scrollIntoViewIfNeeded();
  for (const lab of await labs.all()) await call(lab, "step");
  await page.evaluate(() => reportError(new Error("the host's own")));
  assert.equal(await call(labs.first(), "step"), 2);
  assert.equal(await page.locator(".crash").count(), 0);
  await page.evaluate(() => {
    Element.prototype.setAttribute = () => {
      throw new Error("no more attributes");
    };
  });
  await button(labs.first(), "Step").click();
  for (const lab of await labs.all()) await shows(lab.locator(".crash"), /The lab has stopped.*panicked/s);
  await labs.first().getByRole("link", { name: "Link that repeats the crash" }).waitFor();
  problems.length = 0;
});
