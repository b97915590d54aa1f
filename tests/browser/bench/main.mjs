// Measures the built site. Arguments narrow it to some sections, and to some lessons.

import { cpus } from "node:os";
import { launch } from "../harness.mjs";
import { lessons } from "../lab.mjs";
import { checks } from "./checking.mjs";
import { installStopwatch } from "./in-page.mjs";
import { loading } from "./loading.mjs";
import { compiling, executing } from "./programs.mjs";
import { runs, steps } from "./stepping.mjs";

const sections = { loading, steps, runs, compiling, executing, checks };
const words = process.argv.slice(2);
const unknown = words.find((word) => !(word in sections) && !lessons.includes(word));
if (unknown) {
  console.error(`"${unknown}" is neither a lesson nor one of ${Object.keys(sections).join(", ")}`);
  process.exit(2);
}
const chosen = (all) => (all.some((name) => words.includes(name)) ? all.filter((name) => words.includes(name)) : all);

const site = await launch();
async function newPage() {
  const { page } = await site.newPage();
  await page.addInitScript(installStopwatch);
  return page;
}

console.log(`${cpus().length} x ${cpus()[0].model}`);
try {
  for (const name of chosen(Object.keys(sections))) await sections[name]({ site, newPage, lessons: chosen(lessons) });
} finally {
  await site.close();
}
