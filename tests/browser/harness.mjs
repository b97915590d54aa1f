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
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Serves `folder`. The caller may change the result's `folder`, `headers` and `pages`, which are made-up files. */
export async function serve(folder, headers = {}) {
  const site = { folder, headers, pages: {}, requests: [] };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const file = pathname.replace(/\/$/, "/index.html").slice(prefix.length);
    site.requests.push(file);
    const body =
      pathname.startsWith(prefix) && (site.pages[file] ?? (await readFile(join(site.folder, file)).catch(() => null)));
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "text/plain", ...site.headers });
    response.end(body || "not found");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.base = `http://127.0.0.1:${server.address().port}${prefix}`;
  site.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return site;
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
  const server = await serve(dist);
  const { base } = server;
  const browser = await chromium.launch({ executablePath: findChromium() });
  return {
    base,
    server,
    /** A blank page in a fresh profile. `problems` collects its errors and its requests to anywhere not `known`. */
    async newPage(options = {}) {
      const viewport = { width: 1440, height: 900 };
      // A service worker would hide requests from the tests that fail them.
      const context = await browser.newContext({ baseURL: base, viewport, serviceWorkers: "block", ...options });
      context.setDefaultTimeout(60_000);
      const [problems, known] = [[], [base, "blob:"]];
      context.on("weberror", (error) => problems.push(String(error.error())));
      context.on("request", (request) => {
        if (!known.some((start) => request.url().startsWith(start))) problems.push(request.url());
      });
      return { page: await context.newPage(), problems, known };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
