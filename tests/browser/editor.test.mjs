import assert from "node:assert/strict";
import * as lab from "./lab.mjs";

const { button, editor, narration, openLesson, position, shows, type, versions } = lab;
const test = lab.browserTests();
const lesson = "ipoib-cm-race";

test("Tab indents, Enter keeps the indentation, both can be undone, and Escape lets Tab leave", async (page) => {
  await openLesson(page, lesson);
  await type(page, "{");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.type("a;\nr 1;");
  assert.equal(await editor(page).inputValue(), "{\n\ta;\n\tr 1;");

  await shows(narration(page), "does not compile");
  const undone = [];
  while (undone.length < 12 && undone.at(-1) !== "{") {
    await page.keyboard.press("ControlOrMeta+z");
    undone.push(await editor(page).inputValue());
  }
  assert.ok(undone.includes("{"), JSON.stringify(undone));

  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await editor(page).evaluate((area) => area === document.activeElement), false);
});

test("the colours lie exactly under the text, past tabs, long lines and scrolling", async (page) => {
  await openLesson(page, lesson);
  const text = `${"\tint\tx; /* é */\n".repeat(80)}\t/*${"\t-- ".repeat(60)}*/\treturn\n`;
  await type(page, text);
  const word = page.locator(".editor:not([hidden]) .keyword").last();
  await word.evaluate((element) => element.scrollIntoView({ block: "center", inline: "center" }));
  const { x, y, width, height } = await word.boundingBox();
  for (const [at, offset] of [
    [x + 1, 0],
    [x + width - 1, 6],
  ]) {
    await page.mouse.click(at, y + height / 2);
    assert.equal(await editor(page).evaluate((area) => area.selectionStart), text.indexOf("return") + offset);
  }
});

test("a compile error is listed with a caret, marked, and leads to its place", async (page) => {
  await openLesson(page, lesson);
  await type(page, "int good;\nint bad = ;\n");
  const messages = page.getByRole("list", { name: "Compiler messages" });
  await shows(messages, /\.c:2:11.*error/);
  assert.equal(await messages.locator("pre").first().textContent(), "int bad = ;\n          ^");
  assert.equal(await page.locator(".underline.error").count(), 1);
  await messages.getByRole("button").first().click();
  assert.equal(await editor(page).evaluate((area) => area === document.activeElement && area.selectionStart), 20);
});

test("a large text is shown plain, and a huge one is refused", async (page) => {
  await openLesson(page, lesson);
  const large = `${await editor(page).inputValue()}${"/* a comment, of which there are many */\n".repeat(3000)}`;
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const paste = async (text) => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor(page).press("ControlOrMeta+a");
    await editor(page).press("ControlOrMeta+v");
  };
  await paste(large);
  await page.locator(".editor.plain").waitFor();
  await paste("int x;\n".repeat(700_000));
  await page.getByText("Nothing was inserted").waitFor();
  assert.equal(await editor(page).inputValue(), large);
  await button(page, "Step").click();
  assert.equal(await position(page), 1);
});

test("drafts, the version, the act and reached goals survive a reload", async (page) => {
  await openLesson(page, lesson);
  await button(page, "Show me").click();
  await lab.acts(page).nth(1).click();
  await type(page, "/* of the original */");
  await versions(page).selectOption({ index: 1 });
  await type(page, "/* of another */");
  await page.reload();

  assert.equal(await editor(page).inputValue(), "/* of another */");
  assert.equal(await lab.acts(page).nth(1).getAttribute("aria-expanded"), "true");
  await versions(page).selectOption("Original (edited)");
  assert.equal(await editor(page).inputValue(), "/* of the original */");
  await lab.acts(page).first().click();
  await page.locator(".story .tick.done").first().waitFor();
});

test("a version opens at the lines that differ from the original, and they are marked", async (page) => {
  await openLesson(page, lesson);
  const marks = page.locator(".differs");
  assert.equal(await marks.count(), 0);
  await versions(page).selectOption({ index: 1 });
  await lab.check(page);
  const [mark, frame] = [await marks.first().boundingBox(), await page.locator(".editors").boundingBox()];
  assert.ok(mark.y >= frame.y && mark.y + mark.height <= frame.y + frame.height);
});

test("neither Show me nor Revert loses a draft", async (page) => {
  await openLesson(page, lesson);
  const original = await editor(page).inputValue();
  await type(page, "/* mine */");
  await button(page, "Show me").click();
  assert.equal(await editor(page).inputValue(), original);
  await versions(page).selectOption("Original (edited)");
  await button(page, "Revert").click();
  assert.equal(await editor(page).inputValue(), original);
  await button(page, "Undo revert").click();
  assert.equal(await editor(page).inputValue(), "/* mine */");
});
