// Serves dist/ under a sub-path on the loopback interface, and opens it in Chromium.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const dist = process.env.DIST ?? fileURLToPath(new URL("../../dist", import.meta.url));
const prefix = "/some/course/";
const types = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

async function respond(request, response) {
  const { pathname } = new URL(request.url, "http://127.0.0.1");
  const file = pathname.slice(prefix.length) || "index.html";
  const body = pathname.startsWith(prefix) && (await readFile(join(dist, file)).catch(() => null));
  response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "text/plain" });
  response.end(body || "not found");
}

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM || candidates.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH; set CHROMIUM");
  return found;
}

export async function launch() {
  const server = createServer(respond);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const base = `http://127.0.0.1:${server.address().port}${prefix}`;
  const browser = await chromium.launch({ executablePath: findChromium() });
  return {
    base,
    /** A blank page in a fresh profile. `problems` collects its errors and its requests to anywhere else. */
    async newPage(options = {}) {
      const context = await browser.newContext({ baseURL: base, viewport: { width: 1440, height: 900 }, ...options });
      context.setDefaultTimeout(60_000);
      const problems = [];
      context.on("weberror", (error) => problems.push(String(error.error())));
      context.on("request", (request) => {
        if (![base, "blob:"].some((start) => request.url().startsWith(start))) problems.push(request.url());
      });
      return { page: await context.newPage(), problems };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
