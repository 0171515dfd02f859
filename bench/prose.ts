const WORDS = `de a o que para com do da em processo prefeitura secretaria contrato documento prazo município serviço
  público administração ofício despacho parecer licitação edital empresa pagamento valor obra saúde educação servidor
  portaria decreto publicação orçamento fiscalização análise requerimento certidão aquisição manutenção convênio
  relatório comissão recurso notificação vigência aditivo empenho pregão habilitação homologação rescisão diária
  férias aposentadoria patrimônio almoxarifado pavimentação iluminação merenda transporte vacinação saneamento`.split(
  /\s+/,
);

/** Words of an office, the earlier ones far more often. The same seed gives the same text. */
export function prose(seed: number, words: number): string {
  let state = Math.imul(seed + 1, 2_654_435_761) >>> 0;
  return Array.from({ length: words }, () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return WORDS[Math.floor((WORDS.length + 1) ** (state / 2 ** 32)) - 1];
  }).join(" ");
}
