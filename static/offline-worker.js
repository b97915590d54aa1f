// The service worker. It keeps a whole release, or nothing of it, so the lab works offline and never mixes two.

/** @type {{ id: string, files: Record<string, string> }} Each file's SHA-256. scripts/stamp.sh fills this in. */
const RELEASE = { id: "", files: {} };

/** @typedef {Event & { request: Request, waitUntil(work: Promise<unknown>): void, respondWith(answer: Promise<Response>): void }} WorkerEvent */
const worker = /** @type {{ skipWaiting(): Promise<void>, clients: { claim(): Promise<void> } }} */ (
  /** @type {unknown} */ (self)
);

const ROOT = new URL(".", location.href).href;
/** One origin may serve several copies of the lab. */
const PREFIX = `rdma-lab ${ROOT} `;
/** A tab that is still open may need the release before this one. */
const RELEASES_KEPT = 2;
const PARALLEL_DOWNLOADS = 4;
const PATIENCE_MILLISECONDS = 3000;

/** @param {string} path @param {string} hash */
async function download(path, hash) {
  const bytes = (hash.match(/../g) ?? []).map((pair) => parseInt(pair, 16));
  const integrity = `sha256-${btoa(String.fromCharCode(...bytes))}`;
  // Hosts add to pages and redirect them, so a page need only name this release.
  const isPage = path.endsWith(".html");
  const cache = path.endsWith(".wasm") ? "force-cache" : "no-cache";
  const response = await fetch(ROOT + path, isPage ? { cache } : { cache, integrity });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  if (!isPage) return response;
  const text = await response.text();
  if (!text.includes(`app-${RELEASE.id}/`)) throw new Error(`${path} is of another release`);
  return new Response(text, { headers: { "content-type": "text/html; charset=utf-8" } });
}

async function install() {
  const cache = await caches.open(PREFIX + RELEASE.id);
  const queue = Object.entries(RELEASE.files);
  const drain = async () => {
    for (let file; (file = queue.pop()); ) {
      if (!(await cache.match(ROOT + file[0]))) await cache.put(ROOT + file[0], await download(...file));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, drain));
  await worker.skipWaiting();
}

async function activate() {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + RELEASE.id);
  await Promise.all(others.slice(0, 1 - RELEASES_KEPT).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request @returns {Promise<Response>} */
async function answer(request) {
  const url = new URL(request.url);
  const address = url.origin + url.pathname.replace(/\/$/, "/index.html");
  // The lab marks what it fetches with its release, and its scripts have names that are never reused.
  const release = request.mode === "navigate" ? "" : url.hash.slice(1);
  if (release) return (await caches.match(address, { cacheName: PREFIX + release })) ?? fetch(request);
  if (/^(app-\w+\/|rdma-lab-web-)/.test(address.slice(ROOT.length))) {
    return (await caches.match(address)) ?? fetch(request);
  }
  const kept = await caches.match(address, { cacheName: PREFIX + RELEASE.id });
  if (!kept) return fetch(request);
  const fresh = fetch(request).then((response) => (response.status < 500 ? response : kept));
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, kept));
  return Promise.race([fresh.catch(() => kept), late]);
}

addEventListener("install", (event) => /** @type {WorkerEvent} */ (event).waitUntil(install()));
addEventListener("activate", (event) => /** @type {WorkerEvent} */ (event).waitUntil(activate()));
addEventListener("fetch", (event) => {
  const asked = /** @type {WorkerEvent} */ (event);
  if (asked.request.method === "GET" && asked.request.url.startsWith(ROOT)) asked.respondWith(answer(asked.request));
});
