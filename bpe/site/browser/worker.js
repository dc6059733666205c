// Runs our Python under Pyodide, away from the page. The first message describes the site, and
// each later one is a request for bpe/site/worker.py.

const PACKAGES = "/packages";
let answer = null;

const inSite = (path) => new URL(`../${path}`, location).href;
const fail = (error) => postMessage({ failed: String(error) });

/** Replace `fetch` by one that reports progress, and that needs no help from the host's headers. */
function watchDownloads({ files, size }) {
  const plainFetch = fetch;
  let received = 0;
  const count = (chunk, stream) => {
    received += chunk.length;
    postMessage({ loaded: received / size });
    stream.enqueue(chunk);
  };
  self.fetch = async (address) => {
    const name = String(address).split("/").at(-1);
    const response = await plainFetch(inSite(files[name]));
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    const body = response.body.pipeThrough(new TransformStream({ transform: count }));
    return new Response(body, { headers: { "Content-Type": "application/wasm" } });
  };
  // Pyodide only logs a failure to start, and then waits for ever.
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...given) => instantiateStreaming(...given).catch(fail);
}

/** Fetch a vocabulary while Python waits. */
function download(path) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", inSite(path), false);
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

async function start(site) {
  watchDownloads(site);
  const packages = fetch("packages.zip").then((response) => response.arrayBuffer());
  const scripts = ["pyodide.mjs", "pyodide.asm.mjs"].map(
    (name) => import(inSite(site.files[name])),
  );
  const starting = Promise.all(scripts).then(([{ loadPyodide }, module]) =>
    loadPyodide({
      indexURL: inSite(""),
      createPyodideModule: module.default,
      lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
      env: { PYTHONPATH: PACKAGES, PYTHONDONTWRITEBYTECODE: "1" },
    }),
  );
  const [python, archive] = await Promise.all([starting, packages]);
  python.unpackArchive(archive, "zip", { extractDir: PACKAGES });
  python.pyimport("importlib").invalidate_caches();
  const tell = (doing) => postMessage({ doing });
  answer = python
    .pyimport("bpe.site.worker")
    .serve(JSON.stringify(site.vocabularies), download, tell);
  postMessage({ ready: true });
  // A browser compiles WebAssembly as it is first used, so use it before the student does.
  answer(JSON.stringify({ page: "train", work: {} }));
}

self.onmessage = ({ data }) => {
  if (!answer) return start(data).catch(fail);
  try {
    postMessage({ reply: answer(data) });
  } catch (error) {
    postMessage({ broke: String(error.message).trim().split("\n").at(-1) });
  }
};
