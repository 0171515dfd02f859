// One thread of the bare loop: the seal function on files in memory, with the words that a capture would give it.
import { parentPort, workerData } from "node:worker_threads";
import { createSigner, type Credential, sealPdf } from "../lib/seal/index.js";
import { sealContent } from "../render/seal-content.js";

const { files, credential, next } = workerData as { files: Uint8Array[]; credential: Credential; next: Int32Array };
const signer = createSigner(credential);

const content = sealContent(
  {
    audience: { locale: "pt-BR", timeZone: "America/Sao_Paulo" },
    issuer: "Prefeitura de Demonstração",
    register: "2026-000000",
    name: "Ofício",
    legalValue: "simple-copy",
    time: new Date(),
    originalSha256: "0".repeat(64),
    certificate: { holder: "Lacre development certificate (no legal value)", development: true },
  },
  {
    documentClass: { code: "010.1", name: "Correspondência oficial" },
    kind: "born-digital",
    capturer: { name: "Conta de Demonstração do Protocolo", role: ["Agente administrativo", "Protocolo Central", "Secretaria de Governo"] },
    signers: [],
    access: { level: "organization" },
    checkUrl: "http://127.0.0.1:20000/check/demo/2026-000000",
  },
);

/** The threads share one counter, so that none idles while another has files left. */
async function sealUpTo(count: number): Promise<void> {
  for (let index = Atomics.add(next, 0, 1); index < count; index = Atomics.add(next, 0, 1)) {
    const sealed = await sealPdf(files[index % files.length] ?? new Uint8Array(), content, signer);
    if (!sealed.ok) throw new Error(sealed.error.detail);
  }
  parentPort?.postMessage("done");
}

parentPort?.on("message", (count: number) => void sealUpTo(count));
