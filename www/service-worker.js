// Keeps the hosted page working offline. The network comes first, so a new release is seen on the next load.
// Browsers load this file as it is, so its types are JSDoc, which `npm run typecheck` checks.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const store = () => caches.open(`fallscope ${scope.registration.scope}`);

/** @param {string} address */
async function refresh(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (response.ok) await (await store()).put(address, response.clone());
  return response;
}

/** @param {Request} request */
async function answer(request) {
  // The query holds the page's state and names no other file.
  const address = new URL(request.url);
  address.search = "";
  address.hash = "";
  try {
    return await refresh(address.href);
  } catch {
    return (await (await store()).match(address.href)) ?? Response.error();
  }
}

scope.addEventListener("install", () => scope.skipWaiting());
scope.addEventListener("activate", (event) => event.waitUntil(scope.clients.claim()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

/** One at a time, so as to leave the line free for what the page asks for. @param {string[]} paths */
async function storeAll(paths) {
  for (const path of paths) await refresh(new URL(path, scope.location.href).href);
}

// The page sends the paths of all that it can ask for, once its first results show.
scope.addEventListener("message", (event) => event.waitUntil(storeAll(event.data)));
