// Keeps the hosted page working offline. The network comes first, so a new release is seen on the next load.
// Browsers load this file as it is, so its types are JSDoc, which `npm run typecheck` checks.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const store = () => caches.open(`fallscope ${scope.registration.scope}`);

/** The server's answer, of which a copy is stored meanwhile. @param {string} address @param {ExtendableEvent} event */
async function refresh(address, event) {
  const response = await fetch(address, { cache: "no-cache" });
  const copy = response.ok && response.clone();
  // A full disk only costs the copy.
  const stored = copy && store().then((files) => files.put(address, copy).catch(() => {}));
  event.waitUntil(Promise.resolve(stored));
  return { response, stored };
}

/** @param {FetchEvent} event */
async function answer(event) {
  // The query holds the page's state and names no other file.
  const address = new URL(event.request.url);
  address.search = "";
  address.hash = "";
  const { response } = await refresh(address.href, event).catch(() => ({ response: Response.error() }));
  // A page that was open before a release still asks for its own part of the module, which the server has dropped.
  return response.ok ? response : ((await (await store()).match(address.href)) ?? response);
}

/** Stores a release one file at a time, so as to leave the line free. @param {ExtendableMessageEvent} event */
async function storeAll(event) {
  /** @type {string[]} */
  const addresses = event.data.map((/** @type {string} */ path) => new URL(path, scope.location.href).href);
  for (const address of addresses) await (await refresh(address, event)).stored;
  if ((await scope.clients.matchAll({ type: "window" })).length > 1) return;
  const files = await store();
  // The estimator is stored when it is first used, and is in no list.
  const isStale = (/** @type {Request} */ { url }) => !addresses.includes(url) && !url.includes("/estimator/");
  await Promise.all((await files.keys()).filter(isStale).map((request) => files.delete(request)));
}

scope.addEventListener("install", () => scope.skipWaiting());
scope.addEventListener("activate", (event) => event.waitUntil(scope.clients.claim()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event)));
// The page sends the paths of all that it can ask for, once its first results show.
scope.addEventListener("message", (event) => event.waitUntil(storeAll(event)));
