// Goes before the bindings of a release, whose module lacks the functions that the first view does not need; see
// xtask/src/deferred.rs. Browsers load this file as it is, so its types are JSDoc, which `npm run typecheck` checks.

/**
 * The module's imports, with stand-ins for those functions. The first that is called fetches them all and waits for
 * them, which holds up only a worker.
 * @param {WebAssembly.Imports} imports
 * @param {string} file Where they are, from the page.
 * @param {() => WebAssembly.Exports} exports
 */
// biome-ignore lint/correctness/noUnusedVariables: The bindings call it.
function withDeferred(imports, file, exports) {
  /** @type {WebAssembly.Table | undefined} */
  let functions;
  function load() {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(file, Reflect.get(self, "pageAddress") ?? location.href), false);
    // One byte a letter: the only way to wait for bytes that a page's own thread has too, should it ever get here.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    if (request.status !== 200) throw new Error(`${file} could not be loaded; reload the page`);
    const text = request.responseText;
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const tables = Object.values(exports()).filter((value) => value instanceof WebAssembly.Table);
    const before = tables.map((table) => table.get(0));
    new WebAssembly.Instance(new WebAssembly.Module(bytes), { primary: exports() });
    // They have taken the stand-ins' places in one table.
    return tables.find((table, index) => table.get(0) !== before[index]);
  }
  /** @param {unknown} _ @param {string} slot */
  const get =
    (_, slot) =>
    (/** @type {unknown[]} */ ...values) => {
      functions ??= load();
      return functions?.get(Number(slot))(...values);
    };
  return { ...imports, placeholder: new Proxy({}, { get }) };
}
