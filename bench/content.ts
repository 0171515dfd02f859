import { sealContent } from "../render/seal-content.js";

/** The words that a capture by the demo user gets. */
export const content = sealContent(
  {
    audience: { locale: "pt-BR", timeZone: "America/Sao_Paulo" },
    issuer: "Prefeitura de Demonstração",
    register: "2026-000000",
    name: "Ofício",
    legalValue: "simple-copy",
    time: new Date(),
    originalSha256: "0".repeat(64),
    certificate: { holder: "Lacre development certificate (no legal value)", development: true },
    embedded: [],
  },
  {
    documentClass: { code: "010.1", name: "Correspondência oficial" },
    kind: "born-digital",
    capturer: {
      name: "Conta de Demonstração do Protocolo",
      role: ["Agente administrativo", "Protocolo Central", "Secretaria de Governo"],
    },
    signers: [],
    access: { level: "organization" },
    checkUrl: "http://127.0.0.1:20000/check/demo/2026-000000",
  },
);
