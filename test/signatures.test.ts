import { sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { createSigner, ICP_BRASIL_POLICY, readPkcs12, sealPdf, TimestampError, verifyPdf } from "lacre/seal";
import { describe, expect, test } from "vitest";
import { cliFor } from "./support/cli.js";
import { newPdf, onePage, signaturesOf, textOf } from "./support/pdf.js";
import { contentWith, sealed, signer } from "./support/sealing.js";
import {
  authority,
  certificate,
  edited,
  judged,
  KEYS,
  lastSignatureOf,
  openssl,
  passesCades,
  signedBy,
  timestampServer,
} from "./support/signatures.js";
import { scratch, scratchFile } from "./support/stack.js";

const root = authority("Raiz de Teste");
const intermediate = authority("AC de Teste", { issuer: root });
const [agency, director, deputy] = ["São Paulo", "Diretoria", "Gerência"].map((name) =>
  certificate(name, { issuer: intermediate }),
);

const sealedBy = async (by) => sealed(await newPdf(), contentWith(), by);
const signaturesIn = async (file, ...roots) =>
  (await verifyPdf(file, { roots: roots.map(({ der }) => der) })).value?.signatures ?? [];

describe("Lacre's signature", () => {
  test.each(["RSA", "ECDSA"])(
    "by %s, with its chain, passes pyHanko, pdfsig and OpenSSL's CAdES check",
    async (key) => {
      const copy = await sealedBy(certificate("São Paulo", { issuer: intermediate, key: KEYS[key] }).signer());
      expect(judged(copy, root)).toMatchObject([{ valid: true, trusted: true, coverage: "ENTIRE_FILE" }]);
      expect(signaturesOf(copy)).toEqual([
        { valid: true, whole: true, type: "ETSI.CAdES.detached", signer: "São Paulo" },
      ]);
      expect(passesCades(copy, root)).toBe(true);

      copy[copy.indexOf("595.28") + 5] ^= 1;
      expect([...judged(copy, root), ...signaturesOf(copy)]).toMatchObject([{ valid: false }, { valid: false }]);
    },
  );

  test("carries a timestamp that pyHanko trusts, if there is a server", async () => {
    const { url } = await timestampServer(root);
    const copy = await sealedBy(agency.signer({ timestampUrl: url }));
    expect(judged(copy, root)).toMatchObject([{ valid: true, timestamped: true }]);
    expect(passesCades(copy, root)).toBe(true);
    expect(await signaturesIn(copy, root)).toMatchObject([
      { intact: true, timestamp: { authority: "Carimbo de Teste", trusted: true } },
    ]);
  });

  test.each(["down", "web page", "replay"])("is not made without one, if the server's answer is: %s", async (fault) => {
    const server = await timestampServer(root);
    const stamping = agency.signer({ timestampUrl: server.url });
    await sealedBy(stamping);
    server.fault = fault;
    await expect(sealedBy(stamping)).rejects.toThrow(TimestampError);
  });

  test("declares ICP-Brasil's policy when asked", async () => {
    const attributesOf = (copy) =>
      `${openssl("cms", "-cmsout", "-print", "-inform", "DER", "-in", scratchFile(lastSignatureOf(copy).cms))}`;
    const copy = await sealedBy(agency.signer({ policy: ICP_BRASIL_POLICY }));
    expect(attributesOf(copy)).toMatch(/sigPolicyId[^]*2\.16\.76\.1\.7\.1\.11\.1\.3/);
    expect(attributesOf(await sealedBy(agency.signer()))).not.toContain("sigPolicyId");
    expect(passesCades(copy, root)).toBe(true);
  });

  test("needs of a key only one function, and is checked before it is handed out", async () => {
    const elsewhere = ({ keyFile }) =>
      createSigner({
        certificates: [agency.der, intermediate.der],
        sign: async (data) => sign("sha256", data, readFileSync(keyFile)),
      });
    expect(passesCades(await sealedBy(elsewhere(agency)), root)).toBe(true);
    await expect(sealedBy(elsewhere(director))).rejects.toThrow("Is its key the certificate's?");
  });

  test("is refused to a certificate that cannot make one, with the reason", () => {
    const read = (options, ...rest) => readPkcs12(readFileSync(certificate("X", options).p12), ...rest);
    expect(() => read({ password: "senha" }, "outra")).toThrow("The password is wrong.");
    expect(() => read({}, "", new Date("2999-01-01"))).toThrow("The certificate expired");
    expect(() => read({ key: ["rsa:1024"] }, "")).toThrow("under 2048 bits");
    expect(() => read({ extensions: ["keyUsage=keyAgreement"] }, "")).toThrow("does not allow signing");
  });
});

describe("a signed original", () => {
  const seal = async (original) => (await sealPdf(original, contentWith(), signer, { roots: [root.der] })).value;

  test.each([undefined, 2, 3])("certified at level %s is only added to, and its signatures stand", async (level) => {
    const original = signedBy(signedBy(await newPdf(2), director, level), deputy);
    const { bytes, pages, print, signatures } = await seal(original);
    expect(original.equals(bytes.subarray(0, original.length))).toBe(true);
    const standing = { valid: true, trusted: true, permitted: true, changes: "FORM_FILLING" };
    expect(judged(bytes, root)).toMatchObject([standing, standing, { valid: true, coverage: "ENTIRE_FILE" }]);
    expect(signatures).toMatchObject([
      { signer: "Diretoria", issuer: "AC de Teste", intact: true, trusted: true, certification: level ?? null },
      { signer: "Gerência", intact: true, trusted: true },
    ]);
    expect([pages, textOf(bytes)]).toEqual([2, textOf(original)]);
    expect(textOf(print.bytes, 1)).toContain("página 1/3");
    expect(signaturesOf(print.bytes)).toMatchObject([{ valid: true, whole: true }]);
  });

  test("that forbids any change is left as it is", async () => {
    const original = signedBy(await newPdf(), director, 1);
    const { bytes, print } = await seal(original);
    expect(original.equals(bytes)).toBe(true);
    expect(textOf(print.bytes, 1)).toContain("página 1/2");
  });
});

describe("verifying", () => {
  test("finds any one changed byte, the signature's own included", async () => {
    const copy = await sealed(onePage(), contentWith(), agency.signer());
    const gap = copy.lastIndexOf("/Contents <");
    const place = fc.oneof(fc.nat(copy.length - 1), fc.integer({ min: gap - 100, max: gap + 3_500 }));
    const isFound = async (at, mask) => {
      const changed = Buffer.from(copy);
      changed[at] ^= mask;
      return !(await signaturesIn(changed)).some(({ intact }) => intact);
    };
    expect(await isFound(0, 0)).toBe(false);
    await fc.assert(fc.asyncProperty(place, fc.constantFrom(1, 2, 4, 32, 128), isFound), { numRuns: 2_000 });
  });

  test.each([
    ["page", "content"],
    ["drawing", "content"],
    ["script", "content"],
    ["note", "annotations"],
  ])("finds a %s added afterwards, though someone then signs again", async (change, kind) => {
    const changed = edited(await sealedBy(agency.signer()), change);
    const fallen = { intact: false, problem: "changed_afterwards", after: expect.arrayContaining([kind]) };
    expect(await signaturesIn(changed)).toMatchObject([fallen]);
    expect(await signaturesIn(signedBy(changed, deputy))).toMatchObject([fallen, { intact: true }]);
  });

  test("lets another signature follow a seal, and no stray bytes", async () => {
    const copy = await sealedBy(agency.signer());
    const [seal] = await signaturesIn(signedBy(copy, deputy));
    expect(seal).toMatchObject({ kind: "seal", intact: true, after: expect.arrayContaining(["signatures"]) });
    expect(await signaturesIn(Buffer.concat([copy, Buffer.from("more")]))).toMatchObject([{ intact: false }]);
  });

  test("trusts only a chain of authorities that ends at a root given", async () => {
    const trusted = async (by, ...roots) => (await signaturesIn(await sealedBy(by.signer()), ...roots))[0].trusted;
    const namesake = authority("Raiz de Teste");
    expect(await trusted(agency, root)).toBe(true);
    expect(await trusted(agency)).toBe(false);
    expect(await trusted(agency, namesake)).toBe(false);
    const noAuthority = certificate("Servidor", { issuer: root, extensions: ["basicConstraints=CA:FALSE"] });
    expect(await trusted(certificate("São Paulo", { issuer: noAuthority }), root)).toBe(false);
  });
});

describe("lacre verify", () => {
  const alone = cliFor(join(scratch, "home with no stack"));
  const verify = (file, ...options) => alone.run(["verify", scratchFile(file), ...options]);

  test("says who signed what, and needs trust only when given a root", async () => {
    const copy = await sealed(signedBy(await newPdf(), director), contentWith(), agency.signer());
    const { status, stdout } = await verify(copy, "--trust", root.pem);
    expect(status).toBe(0);
    expect(stdout).toMatch(/1\. Signature: Diretoria[^]*the first [\d,]+ of[^]*more signatures[^]*Trusted +yes/);
    expect(stdout).toMatch(/2\. Lacre seal: São Paulo[^]*the whole file[^]*\nYes\./);
    expect(await verify(copy)).toMatchObject({ status: 0, stdout: expect.stringContaining("is not proved") });
    expect(await verify(copy, "--trust", authority("Outra").pem)).toMatchObject({ status: 1 });
  });

  test("exits 1 for a changed byte, an appended page, no signature and no PDF", async () => {
    const copy = await sealedBy(signer);
    const flipped = Buffer.from(copy);
    flipped[flipped.indexOf("595.28") + 5] ^= 1;
    for (const [file, reason] of [
      [flipped, "not the one that was signed"],
      [edited(copy, "page"), "was changed after it"],
      [await newPdf(), "no digital signature"],
      ["text", "not a PDF"],
    ]) {
      const { status, stdout } = await verify(file, "--json");
      expect([status, JSON.parse(stdout)]).toMatchObject([
        1,
        { valid: false, reason: expect.stringContaining(reason) },
      ]);
    }
  });
});
