// Compiling and running C in the sandbox, beside gcc.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { editor } from "../lab.mjs";
import { openTab, paste, press } from "../sandbox.mjs";
import { median, ms, repeat, row, scratch, table, timed } from "./figures.mjs";
import { timeEdit, timeRun } from "./in-page.mjs";

const crate = (path) => new URL(`../../../crates/${path}`, import.meta.url);
const read = (path) => readFileSync(crate(path), "utf8");
const lineCount = (text) => text.split("\n").length;

/** The tests' recorded verbs programs as one file, with their functions numbered to keep them apart. */
function verbsProgram(lines) {
  const folder = "engine/tests/reference";
  const parts = readdirSync(crate(folder)).sort().filter((name) => name.endsWith(".c")).map((name) => read(`${folder}/${name}`));
  const hasOnlyFunctions = (part) => !/^(#define|#include "(?!rig)|enum|struct|typedef|static [^(]*([=;{]|$))/m.test(part);
  const usable = parts.filter((part) => part.includes('"rig.h"') && hasOnlyFunctions(part));
  let [text, count] = [read(`${folder}/rig.h`), 0];
  while (lineCount(text) < lines) {
    const part = usable[count++ % usable.length].replace('#include "rig.h"', "");
    const names = new Set(part.match(/(?<=^\w[^(\n]*)\b\w+(?=\()/gm));
    text += part.replace(/(?<![.>\w])\w+(?=\()/g, (word) => (names.has(word) ? `${word}_${count}` : word));
  }
  const calls = Array.from({ length: count }, (_, index) => `    main_${index + 1}();\n`).join("");
  return `${text}int main(void)\n{\n${calls}}\n`;
}

export async function compiling({ newPage }) {
  table("Edit to runnable", "Lines", "The lab", "`gcc -O0`");
  for (const lines of [1_000, 10_000]) {
    const source = verbsProgram(lines);
    writeFileSync(join(scratch, "verbs.c"), source);
    const theirs = await repeat(5, () => timed("gcc", "-O0", "-w", "verbs.c", "-libverbs").time);
    const page = await newPage();
    await paste(page, source);
    await press(page, "Reset");
    const ours = await repeat(11, (edit) => editor(page).evaluate(timeEdit, `${source}/* edit ${edit} */\n`));
    row(lineCount(source), ms(median(ours)), ms(median(theirs)));
    await page.context().close();
  }
}

export async function executing({ newPage }) {
  table("C in the browser", "Program", "The lab", "`gcc -O0`", "Ratio", "Slowest frame");
  for (const name of ["sieve", "recursion", "structs"]) {
    const source = read(`cvm/benches/speed/${name}.c`);
    writeFileSync(join(scratch, "work.c"), source);
    timed("gcc", "-O0", "-o", "work", "work.c");
    const native = await repeat(5, () => timed("./work"));
    const page = await newPage();
    await paste(page, source);
    await openTab(page, "Hosts");
    await press(page, "Reset");
    const { total, slowest } = await page.evaluate(timeRun, "Finish");
    const screen = await page.locator(".screen").textContent();
    if (!screen.includes(native[0].output.trim())) throw new Error(`${name} printed ${screen}`);
    const theirs = Math.min(...native.map(({ time }) => time));
    row(name, ms(total), ms(theirs), Math.round(total / theirs), ms(slowest));
    await page.context().close();
  }
}
