// Answers calls from worker.go, one JSON line each. Every call loads the user's
// files afresh, and its answer says whether it changed anything that is shared.
(() => {
  'use strict';
  const fs = require('node:fs');
  const Module = require('node:module');
  const path = require('node:path');
  const vm = require('node:vm');
  const { createHook } = require('node:async_hooks');
  const { Readable } = require('node:stream');
  const { fileURLToPath, pathToFileURL } = require('node:url');
  const { MessageChannel, Worker, receiveMessageOnPort } = require('node:worker_threads');
  const { parse, stringify } = JSON;
  const { ownKeys, getOwnPropertyDescriptor: describe } = Reflect;
  const { writeSync } = fs;
  const { setImmediate, Buffer } = globalThis;
  const cache = require.cache;
  const maxCalls = 2000; // since ES modules are never freed

  // A thread reads stdin, so that its end is seen during an endless loop too.
  const reader = new Worker(`
    const input = new (require('node:net').Socket)({ fd: 0, readable: true, writable: false });
    require('node:readline').createInterface({ input })
      .on('line', (line) => require('node:worker_threads').parentPort.postMessage(line))
      .on('close', () => process.kill(process.platform === 'win32' ? process.pid : 0, 'SIGKILL'));
  `, { eval: true, execArgv: [], stdout: true, stderr: true });

  // Prints block, so that they count toward the limit of the call that made them.
  function write(fd, text) {
    for (let data = Buffer.from(text); data.length > 0;) {
      try {
        data = data.subarray(writeSync(fd, data));
      } catch (err) {
        if (err.code !== 'EAGAIN') throw err;
      }
    }
  }
  process.stderr._handle?.setBlocking?.(true);
  Object.defineProperty(process, 'stdout', { value: process.stderr });
  Object.defineProperty(process, 'stdin', { value: Readable.from([]) });
  // What node -e adds to the globals is no part of JavaScript.
  for (const name of [...Module.builtinModules, 'module', 'exports', 'require', '__filename', '__dirname']) {
    if (!['console', 'process', 'crypto'].includes(name)) delete globalThis[name];
  }

  // Packages stay loaded.
  const isPackage = (file) => file.includes(`${path.sep}node_modules${path.sep}`);

  // read holds the files that the current call has loaded or read.
  const read = new Set();
  function note(file) {
    if (file instanceof URL || String(file).startsWith('file:')) file = fileURLToPath(file);
    if (typeof file === 'string' && !isPackage(file)) read.add(path.resolve(file));
  }
  for (const [holder, names] of [[fs, ['readFileSync', 'readFile', 'openSync', 'open']], [fs.promises, ['readFile', 'open']]]) {
    for (const name of names) {
      holder[name] = new Proxy(holder[name], {
        apply(original, self, args) {
          if (name.startsWith('read') || typeof args[1] === 'function' || ['r', 0].includes(args[1] ?? 'r')) note(args[0]);
          return Reflect.apply(original, self, args);
        },
      });
    }
  }
  Module.syncBuiltinESMExports();

  // resolve makes a module's own imports as fresh as it is. What other code imports stays loaded.
  function resolve(specifier, context, next) {
    const call = /\?call=\d+$/.exec(context.parentURL ?? '');
    const fresh = (found) => {
      if (!found.url.startsWith('file:') || found.url.includes('/node_modules/')) return found;
      if (call && !/[?#]/.test(found.url)) found = { ...found, url: found.url + call[0] };
      if ([...context.conditions].includes('import')) imported(found.url);
      return found;
    };
    const found = next(specifier, context);
    return found.then ? found.then(fresh) : fresh(found);
  }
  let keepsModule = false;
  function imported(url) {
    note(url);
    keepsModule ||= !/\?call=\d+$/.test(url);
  }
  // An older node resolves in another thread.
  const { port1: imports, port2: port } = new MessageChannel();
  const hooks = `let imported; export const initialize = (port) => { imported = (url) => port.postMessage(url) }; export ${resolve}`;
  if (Module.registerHooks) Module.registerHooks({ resolve });
  else Module.register?.('data:text/javascript,' + encodeURIComponent(hooks), { data: port, transferList: [port] });

  function isCommonJS(file, source) {
    if (!/\.js$/i.test(file)) return /\.cjs$/i.test(file);
    try {
      return Boolean(vm.compileFunction(source.replace(/^#!/, '//')));
    } catch {
      return false;
    }
  }

  async function load(file, name) {
    const source = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
    let all;
    if (isCommonJS(file, source)) {
      const loaded = Object.assign(new Module(file), { filename: file, paths: Module._nodeModulePaths(path.dirname(file)) });
      cache[file] = loaded;
      loaded._compile(source, file, 'commonjs');
      all = { default: loaded.exports };
    } else {
      if (/ts$/i.test(file) && !process.features.typescript) {
        throw new Error(`node ${process.version} does not run TypeScript; 22.18 and later do`);
      }
      all = await import(`${pathToFileURL(file)}?call=${calls}`);
    }
    const main = all.default?.default || all.default || all;
    const found = name ? [main, all.default, all].map((holder) => holder?.[name]).find(Boolean) : main;
    if (typeof found !== 'function') throw new Error(name ? `it exports no function ${name}` : 'its default export is not a function');
    return found;
  }

  async function call({ file, name, params, body, args, load: onlyLoad }) {
    let exported;
    try {
      exported = file && await load(file, name);
    } catch (err) {
      return stringify({ failed: `${path.basename(file)} cannot be loaded: ${err?.message ?? err}` });
    }
    if (onlyLoad) return new Function(...params, body) && '{}';
    const value = await (file && !body ? exported(...args) : new Function(...params, body).apply(exported || undefined, args));
    return stringify({ value });
  }

  const thrown = (err) => stringify({ thrown: { message: String(err?.message ?? err), stack: String(err?.stack ?? '') } });

  let calls = 0, token = '', timers = [], isClean;
  function finish(answer, clean) {
    for (let got; (got = receiveMessageOnPort(imports));) imported(got.message);
    const rest = `"clean":${clean && !keepsModule},"read":${stringify([...read])}}`;
    if (token) write(1, `\n${token}${answer.slice(0, -1)}${answer === '{}' ? '' : ','}${rest}\n`);
    read.clear();
    token = '';
    reader.ref();
  }
  createHook({ init: (_id, type, _cause, resource) => { if (type === 'Timeout') timers.push(resource); } }).enable();
  process.on('uncaughtException', (err) => finish(thrown(err), false));
  process.on('beforeExit', () => finish(stringify({ failed: 'the code returned a promise that never settles' }), false));

  // watch returns a function that reports whether all that is shared is as it is now.
  function watch() {
    const shared = new Set([globalThis, process, process.env, console, fs, path]);
    for (const key of ownKeys(globalThis)) {
      const { value } = describe(globalThis, key);
      if (/^[A-Z]/.test(String(key)) && typeof key === 'string' && Object(value) === value) shared.add(value).add(value.prototype ?? value);
    }
    const before = [...shared].map((object) => [object, new Map(ownKeys(object).map((key) => [key, describe(object, key)]))]);
    const state = () => stringify([process.cwd(), process.getActiveResourcesInfo?.().filter((kind) => !/^(Pipe|Message|Immediate|Close)/.test(kind))]);
    const was = state();
    const same = (object, key, old) => {
      if (!old) return object === globalThis && typeof key === 'symbol';
      if (!old.get) return Object.is(object[key], old.value);
      const now = describe(object, key);
      return now.get === old.get || now.value === old.get.call(object); // node loads some on first use
    };
    return () => state() === was && before.every(([object, old]) =>
      ownKeys(object).every((key) => same(object, key, old.get(key))) && [...old.keys()].every((key) => Object.hasOwn(object, key)));
  }

  reader.on('message', async (line) => {
    const request = parse(line);
    isClean ??= watch();
    [token, timers] = [request.token, []];
    calls++;
    reader.unref();
    const answer = await call(request).catch(thrown);
    setImmediate(() => { // by when a rejection that nobody awaits has been seen
      let clean = false;
      try {
        for (const file of Object.keys(cache)) if (!isPackage(file) && read.add(file)) delete cache[file];
        clean = calls < maxCalls && timers.every((timer) => timer._destroyed) && isClean();
      } finally {
        finish(answer, clean === true);
      }
    });
  });
})();
