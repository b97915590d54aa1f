// Pictures of the page as stand-alone SVG files.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { browserTests, button, lessons, openLesson } from "./lab.mjs";

const test = browserTests();
const PLAIN = ["svg", "title", "g", "rect", "path", "text"];
const path = fileURLToPath(new URL("../../static/app/picture-svg.js", import.meta.url));

/** Exports an element, and reads the file as a viewer would. */
async function exported(locator) {
  await locator.page().route("**/picture-svg.js", (route) => route.fulfill({ path }));
  return locator.evaluate(async (element) => {
    const { pictureToSvg } = await import(new URL("picture-svg.js", location.href));
    const state = () => `${element.scrollTop} ${element.outerHTML}`;
    const before = state();
    const source = pictureToSvg(element);
    const file = new DOMParser().parseFromString(source, "image/svg+xml");
    return {
      source,
      isUndisturbed: state() === before,
      height: Number(file.documentElement.getAttribute("height")),
      tags: [...new Set([...file.querySelectorAll("*")].map((it) => it.localName))],
      texts: [...file.querySelectorAll("text")].map((it) => it.textContent),
    };
  });
}

test("every lesson's picture becomes plain shapes and text", async (page) => {
  for (const id of lessons) {
    await openLesson(page, id);
    await button(page, "Step").click();
    const { source, tags, texts, isUndisturbed } = await exported(page.locator(".side .view:not([hidden])"));
    assert.deepEqual(tags.filter((tag) => !PLAIN.includes(tag)), [], id);
    assert.ok(texts.length > 0 && isUndisturbed, id);
    assert.doesNotMatch(source, /"[^"<>]*(var\(|oklch|NaN|Infinity)[^"<>]*"/, id);
  }
});

test("a scrolled picture in a shadow root is whole, and its words stay words", async (page) => {
  await page.goto("./");
  await page.evaluate(() => {
    const host = document.body.appendChild(document.createElement("div"));
    host.style.background = "#123456";
    const picture = host.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
    Object.assign(picture, { id: "sample" }).style.cssText = "height: 40px; overflow: auto; color: oklch(100% 0 0)";
    for (const textContent of ["first", "</text><script>&", "bell\x07", "hidden", "last"]) {
      const line = picture.appendChild(Object.assign(document.createElement("div"), { textContent }));
      line.style.cssText = textContent === "hidden" ? "display: none" : "height: 50px";
    }
    picture.scrollTop = 60;
  });
  const { source, texts, height, isUndisturbed } = await exported(page.locator("#sample"));
  assert.deepEqual(texts, ["first", "</text><script>&", "bell\ufffd", "last"]);
  assert.ok(height >= 200 && isUndisturbed);
  assert.match(source, /<rect [^>]*fill="#123456".*fill="#ffffff">first/s);
});
