// The service worker, which caches the site for use without a network. scripts/site.sh fills in the first two lines, so
// a browser switches to a new build as a whole, once the last tab with the old one has closed.

const VERSION = "";
const FILES = ["./"];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// One host may have several copies of the site.
const PREFIX = `kyudo ${worker.registration.scope} `;
const cache = () => caches.open(PREFIX + VERSION);

worker.addEventListener("install", (event) => {
  const requests = FILES.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(cache().then((files) => files.addAll(requests)));
});

worker.addEventListener("activate", (event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(PREFIX) && name !== PREFIX + VERSION;
  const dropOld = async () => Promise.all((await caches.keys()).filter(isOld).map((name) => caches.delete(name)));
  event.waitUntil(dropOld().then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  // Some hosts answer index.html with a redirection, which is no use for a page from the cache.
  const address = event.request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  event.respondWith(cache().then(async (files) => (await files.match(address)) ?? fetch(event.request)));
});
