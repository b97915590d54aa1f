// The lab has no switch that makes it crash, so these break the browser under it.

import assert from "node:assert/strict";
import { browserTests, button, download, editor, openLesson, position, shows, type, upload, verdict } from "./lab.mjs";
import { openSandbox, paste, press } from "./sandbox.mjs";

const test = browserTests();
const notice = (page) => page.getByRole("alert").filter({ hasText: "fault in the lab" });
const link = (page) => page.getByRole("link", { name: "Link that repeats the crash" }).getAttribute("href");

/** Runs in the page: the lab cannot hand the browser any text with `word` in it. */
function chokeOn(word) {
  const decode = TextDecoder.prototype.decode;
  TextDecoder.prototype.decode = function (...input) {
    const text = decode.apply(this, input);
    if (text.includes(word)) throw new Error(`choked on ${word}`);
    return text;
  };
}

const program = `#include <stdio.h>
int main(void) {
    int half = 617000;
    half += 283;
    printf("%d\\n", 2 * half);
    return 0;
}
`;

test("a panic is reported, and the text stays on the page and survives a reload", async (page, problems) => {
  await openLesson(page, "ipoib-cm-race");
  await type(page, "/* mine */");
  await page.evaluate(() => {
    // Yew panics when this fails.
    Element.prototype.setAttribute = () => {
      throw new Error("no more attributes");
    };
  });
  await page.getByRole("tab", { name: "Output" }).click();
  await shows(notice(page), /The lab has stopped.*panicked/s);
  const first = page.locator(".editor textarea").first();
  assert.equal(await first.inputValue(), "/* mine */");
  assert.equal(await first.isEditable(), false);
  await button(page, "Reload").click();
  assert.equal(await editor(page).inputValue(), "/* mine */");
  problems.length = 0;
});

test("the link and the file repeat a crash in mid-run", async (page, problems, { site }) => {
  await page.context().addInitScript(chokeOn, "1234566");
  await paste(page, program);
  while (!(await notice(page).isVisible())) await button(page, "Step").click();
  const address = await link(page);
  const file = await download(page, page.getByRole("link", { name: "Download the code and the run" }));

  const broken = await page.context().newPage();
  await broken.goto(address);
  await shows(notice(broken), "choked on 1234566");

  const { page: sound } = await site.newPage();
  await sound.goto("#/open");
  await upload(sound, "Open file", file.name, file.text);
  await sound.getByText("1234566").first().waitFor();
  assert.equal(await editor(sound).inputValue(), program);
  assert.ok((await position(sound)) > 1);
  await sound.context().close();
  problems.length = 0;
});

test("code that crashes the lab as it starts can still be edited after a reload", async (page, problems) => {
  await page.context().addInitScript(chokeOn, "does not compile");
  await openSandbox(page);
  await editor(page).fill("int main(void) {");
  await shows(notice(page), "The lab has stopped");
  await button(page, "Reload").click();
  await page.getByText("it has not tried again").waitFor();
  assert.equal(await editor(page).inputValue(), "int main(void) {");
  await paste(page, program);
  await press(page, "Step");
  assert.equal(await position(page), 1);
  problems.length = 0;
});

test("a crash in the worker leaves the page working, and its link runs Check again", async (page) => {
  const body = 'onmessage = () => { postMessage(null); throw new Error("out of memory"); };';
  await page.context().route("**/worker.js", (route) => route.fulfill({ body, contentType: "text/javascript" }), { times: 1 });
  await openLesson(page, "duplicate-listen");
  await button(page, "Check").click();
  await shows(notice(page), /A search has crashed.*out of memory/s);
  const address = await link(page);
  await button(page, "Dismiss").first().click();
  await button(page, "Step").click();
  assert.equal(await position(page), 1);
  await page.goto(address);
  await shows(verdict(page), /^Violation/);
});

test("a crash on another page offers no link to the code that was left behind", async (page) => {
  await openSandbox(page);
  const body = 'onmessage = () => { postMessage(null); throw new Error("out of memory"); };';
  await page.context().route("**/worker.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
  await page.goto("#/fabric");
  await shows(notice(page), "A search has crashed");
  assert.equal(await notice(page).getByRole("link").count(), 0);
});

test("a crash at the start holds back only the code that caused it", async (page, problems) => {
  await page.context().addInitScript(chokeOn, "does not compile");
  await openSandbox(page);
  await editor(page).fill("int main(void) {");
  await shows(notice(page), "The lab has stopped");
  await page.goto("?again#/lesson/first-message");
  await button(page, "Step").waitFor();
  assert.equal(await page.getByText("it has not tried again").count(), 0);
  problems.length = 0;
});
