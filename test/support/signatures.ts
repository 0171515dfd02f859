// Certificates, timestamps and signatures that outside programs make and judge.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createSigner, readCertificates, readPkcs12 } from "lacre/seal";
import { inject, onTestFinished } from "vitest";
import { tool } from "./pdf.js";
import { scratch, scratchFile, unique } from "./stack.js";

const { pyHanko, veraPdf } = inject("stack");

export const openssl = (...args) => tool("openssl", args);

export const KEYS = { RSA: ["rsa:2048"], ECDSA: ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"] };

const AUTHORITY = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign,cRLSign"];
const SIGNER = ["basicConstraints=CA:FALSE", "keyUsage=critical,digitalSignature,nonRepudiation"];

/** With no issuer it is its own. Its PKCS#12 holds the chain up to the root. */
export function certificate(name, { issuer, key = KEYS.ECDSA, extensions = SIGNER, more = [], password = "" } = {}) {
  const base = join(scratch, unique("certificate"));
  const [pem, keyFile, p12] = [`${base}.pem`, `${base}.key`, `${base}.p12`];
  openssl(
    ...["req", "-x509", "-utf8", "-nodes", "-newkey", ...key, "-keyout", keyFile, "-out", pem, "-subj", `/CN=${name}`],
    ...(issuer ? ["-CA", issuer.pem, "-CAkey", issuer.keyFile] : []),
    ...extensions.flatMap((extension) => ["-addext", extension]),
    ...more,
  );
  const chain = readFileSync(pem, "utf8") + (issuer?.chain ?? "");
  openssl(
    "pkcs12",
    "-export",
    "-inkey",
    keyFile,
    "-in",
    scratchFile(chain),
    "-out",
    p12,
    "-passout",
    `pass:${password}`,
  );
  return {
    pem,
    keyFile,
    p12,
    chain,
    der: readCertificates(readFileSync(pem))[0],
    signer: (options) => createSigner(readPkcs12(readFileSync(p12), password), options),
  };
}

export const authority = (name, options = {}) => certificate(name, { extensions: AUTHORITY, ...options });

/** OpenSSL's RFC 3161 server, on loopback until the test ends. Setting `fault` makes it misbehave. */
export async function timestampServer(issuer) {
  const own = certificate("Carimbo de Teste", {
    issuer,
    extensions: [...SIGNER, "extendedKeyUsage=critical,timeStamping"],
  });
  const settings = { serial: scratchFile("01"), signer_digest: "sha256", default_policy: "1.2.3.4", digests: "sha256" };
  const lines = Object.entries(settings).map((setting) => setting.join("="));
  const config = scratchFile(["[tsa]", "default_tsa=own", "[own]", ...lines].join("\n"));
  const stamp = (query) =>
    openssl(
      "ts",
      "-reply",
      "-config",
      config,
      "-queryfile",
      scratchFile(query),
      "-signer",
      own.pem,
      "-inkey",
      own.keyFile,
    );

  const state = { fault: undefined, requests: 0, last: undefined };
  const server = createServer(async (request, response) => {
    const query = await buffer(request);
    state.requests++;
    if (state.fault === "down") response.writeHead(503).end();
    else if (state.fault === "web page") response.end("<!doctype html>");
    else response.end(state.fault === "replay" ? state.last : (state.last = stamp(query)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/` });
}

function hanko(action, file, request) {
  const input = JSON.stringify({ action, file: Buffer.from(file).toString("hex"), ...request });
  return JSON.parse(execFileSync(pyHanko, ["-W", "ignore", "test/support/hanko.py"], { input, maxBuffer: 2 ** 28 }));
}

/** pyHanko's verdict on each signature, oldest first. */
export const judged = (file, ...roots) => hanko("judge", file, { roots: roots.map(({ pem }) => pem) });

export const signedBy = (file, { p12 }, certify) =>
  Buffer.from(hanko("sign", file, { p12, field: unique("signature"), certify }), "hex");

/** `change` is "page", "drawing", "note" or "script". */
export const edited = (file, change) => Buffer.from(hanko("update", file, { change }), "hex");

/** The last signature's CMS, and the bytes that it covers. */
export function lastSignatureOf(file) {
  const bytes = Buffer.from(file);
  const ranges = [...bytes.toString("latin1").matchAll(/ByteRange \[0 (\d+) (\d+)/g)];
  const [start, end] = ranges.at(-1).slice(1).map(Number);
  return {
    cms: Buffer.from(bytes.toString("latin1", start + 1, end - 1), "hex"),
    covered: Buffer.concat([bytes.subarray(0, start), bytes.subarray(end)]),
  };
}

export function passesCades(file, root) {
  const { cms, covered } = lastSignatureOf(file);
  const verified = openssl(
    ...["cms", "-verify", "-cades", "-binary", "-inform", "DER", "-purpose", "any", "-CAfile", root.pem],
    ...["-in", scratchFile(cms), "-content", scratchFile(covered)],
  );
  return verified.equals(covered);
}

/** For each file, the level of PDF/A that it claims and the rules of that level that veraPDF finds broken. */
export function archivalVerdicts(files) {
  const [java, ...args] = veraPdf;
  const paths = files.map((file) => scratchFile(file, `${unique("archival")}.pdf`));
  return JSON.parse(execFileSync(java, [...args, "test/support/Archival.java", ...paths], { stdio: "pipe" }));
}
