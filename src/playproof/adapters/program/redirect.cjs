// Node loads this before a program that playproof starts. A request goes to the episode's endpoint,
// whatever address the program gave it, if it is for a decision model or carries the made-up key.
"use strict";

const http = require("node:http");
const https = require("node:https");

const endpoint = new URL(process.env.PLAYPROOF_URL);
const madeUpKey = process.env.PLAYPROOF_KEY;
const decisionPath = /\/(systemone|decision-model|evaluation-model)\/?(\?|$)/;

function isForUs(path, authorization) {
  return decisionPath.test(path) || String(authorization).includes(madeUpKey);
}

const realFetch = globalThis.fetch;
if (realFetch) {
  globalThis.fetch = async function fetch(input, init) {
    const isRequest = input instanceof Request;
    const url = new URL(isRequest ? input.url : input);
    const headers = new Headers(init?.headers ?? (isRequest ? input.headers : undefined));
    if (url.origin === endpoint.origin || !isForUs(url.pathname, headers.get("authorization"))) {
      return realFetch(input, init);
    }
    const address = endpoint.origin + url.pathname + url.search;
    // A dispatcher of the program's own may lead to a proxy.
    return realFetch(isRequest ? new Request(address, input) : address, { ...init, dispatcher: undefined });
  };
}

const plainRequest = http.request;
for (const library of [http, https]) {
  const realRequest = library.request;
  library.request = function request(...given) {
    const rest = [...given];
    const hasUrl = typeof rest[0] === "string" || rest[0] instanceof URL;
    const url = hasUrl ? new URL(rest.shift()) : null;
    const options = typeof rest[0] === "object" ? rest.shift() : {};
    const path = options?.path ?? (url ? url.pathname + url.search : "/");
    const headers = Object.entries(options?.headers ?? {}).filter(([name]) => name.toLowerCase() !== "host");
    const authorization = headers.find(([name]) => name.toLowerCase() === "authorization")?.[1];
    if (!isForUs(path, authorization)) {
      return realRequest.apply(this, given);
    }
    const { method, timeout, signal } = options ?? {};
    const place = { host: endpoint.hostname, port: endpoint.port, path };
    return plainRequest({ ...place, method, timeout, signal, headers: Object.fromEntries(headers) }, ...rest);
  };
  library.get = (...given) => library.request(...given).end();
}
require("node:module").syncBuiltinESMExports();
