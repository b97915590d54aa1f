// The sandbox as a learner uses it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dist } from "./harness.mjs";
import { button, narration, type } from "./lab.mjs";

export const { examples } = JSON.parse(readFileSync(join(dist, "examples/index.json"), "utf8"));

export const field = (within, name) => within.getByRole("textbox", { name, exact: true });
export const menu = (page, name) => page.getByRole("combobox", { name });
export const group = (within, name) => within.getByRole("group", { name, exact: true });
export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
export const screen = (page, host) => group(page, `Output of ${host}`);
export const packet = (page, name) => group(page, "Network").getByRole("button", { name });
export const rested = (page) => page.locator('.narration[aria-busy="false"]').waitFor();

export async function openSandbox(page, program) {
  await page.goto("#/sandbox");
  await button(page, "Step").waitFor();
  if (program) await menu(page, "Program").selectOption(program);
}

export async function paste(page, source) {
  await openSandbox(page, "Your own program");
  await type(page, source);
  await openTab(page, "Fabric");
}

export async function press(page, name, times = 1) {
  for (let done = 0; done < times; done++) {
    await button(page, name).click();
    await rested(page);
  }
}

export async function stepByPacket(page, times) {
  await menu(page, "Step by").selectOption("Packet");
  await press(page, "Step", times);
}

/** Sets menus, texts and ticks under Settings by their labels, and goes back to the tab that was open. */
export async function configure(page, settings) {
  const open = await page.getByRole("tablist", { name: "Views" }).getByRole("tab", { selected: true }).textContent();
  await openTab(page, "Settings");
  for (const [name, value] of Object.entries(settings)) {
    if (typeof value === "boolean") await page.getByRole("checkbox", { name }).setChecked(value);
    else if (await field(page, name).count()) await field(page, name).fill(value);
    else await page.getByRole("combobox", { name, exact: true }).selectOption(value);
  }
  await openTab(page, open);
  await narration(page).filter({ hasNotText: "Editing…" }).waitFor();
}

/** Runs to the end, and returns what was printed, host by host. */
export async function finish(page) {
  await press(page, "Finish");
  await openTab(page, "Hosts");
  return (await page.locator(".screen").allTextContents()).join("");
}

/** A program of the engine's tests as one file, and what it printed on Linux. */
export function reference(name) {
  const read = (file) => readFileSync(new URL(`../../crates/engine/tests/reference/${file}`, import.meta.url), "utf8");
  return { source: read(`${name}.c`).replace('#include "rig.h"', () => read("rig.h")), output: read(`${name}.out`) };
}
