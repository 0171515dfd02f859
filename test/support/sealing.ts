import { createDevelopmentPkcs12, createSigner, readPkcs12, sealPdf } from "lacre/seal";

export const signer = createSigner(readPkcs12(createDevelopmentPkcs12(), ""));
export const CHECK_URL = "https://lacre.example.org/check/demo/2026-7KQ2ZD";

export const contentWith = (rows = [{ label: "Nome", value: "Ofício" }]) => ({
  stamp: { text: "2026-7KQ2ZD · Cópia simples · 31/03/2026 14:05:00 ·", pageWord: "página" },
  sheet: {
    issuer: "Prefeitura",
    title: "Informações",
    reference: { label: "Registro", value: "2026-7KQ2ZD" },
    sections: [{ heading: "Documento", rows }],
    check: { heading: "Confira", text: "Leia o código.", url: CHECK_URL },
  },
  signature: { time: new Date(), reason: "Lacre" },
});

export async function sealed(original, content = contentWith(), by = signer) {
  const result = await sealPdf(original, content, by);
  if (!result.ok) throw new Error(result.error.detail);
  return Buffer.from(result.value.bytes);
}
