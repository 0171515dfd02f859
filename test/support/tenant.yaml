slug: SLUG
name: Câmara de Teste
timeZone: America/Manaus

agencies:
  - id: finance
    name: Secretaria de Finanças
    units:
      - { id: desk, name: Balcão }
      - { id: ledger, name: Contabilidade }
  - id: health
    name: Secretaria de Saúde
    units:
      - { id: clinic, name: Clínica }

users:
  - id: clerk
    name: Conta do Balcão
    email: clerk@SLUG.example.org
    roles:
      - { id: clerk-desk, title: Atendente, unit: desk }
      - { id: clerk-former, title: Auxiliar, unit: ledger, active: false }
  - id: neighbour
    name: Segunda Conta do Balcão
    roles: [{ id: neighbour-desk, title: Atendente, unit: desk }]
  - id: accountant
    name: Conta da Contabilidade
    email: accountant@SLUG.example.org
    roles: [{ id: accountant-ledger, title: Analista, unit: ledger }]
  - id: nurse
    name: Conta da Clínica
    email: nurse@SLUG.example.org
    roles: [{ id: nurse-clinic, title: Enfermagem, unit: clinic }]
  - id: twofold
    name: Conta com Dois Cargos
    roles:
      - { id: twofold-desk, title: Atendente, unit: desk }
      - { id: twofold-clinic, title: Atendente, unit: clinic }
  - id: trainee
    name: Conta de Estágio
    roles: [{ id: trainee-ledger, title: Estágio, unit: ledger, canCapture: false }]
  - { id: citizen, name: Conta sem Cargo }
  - { id: retired, name: Conta Desativada, active: false }
  - { id: admin, name: Conta de Administração, permissions: [admin, auditor, operator, analyst] }

legalBases:
  - { id: personal, name: Informação pessoal, level: secret }
  - { id: safety, name: Segurança pública, level: classified }

classes:
  - { code: "1.10", name: Memorando, default: true }
  - { code: "2", name: Prontuário, legalBases: [personal, safety] }
  - { code: "3", name: Laudo, agencies: [health] }
  - { code: "4", name: Telegrama, active: false }
