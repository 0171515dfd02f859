# The tenant that `lacre up` creates. Copy it to start your own: docs/tenants.md explains each key.
slug: demo
name: Prefeitura de Demonstração
locale: pt-BR
timeZone: America/Sao_Paulo
defaultAccess: organization

agencies:
  - id: governo
    name: Secretaria de Governo
    units:
      - { id: protocolo, name: Protocolo Central }
      - { id: pessoal, name: Gestão de Pessoas }
  - id: obras
    name: Secretaria de Obras
    units:
      - { id: fiscalizacao, name: Fiscalização de Obras }

users:
  - id: clerk
    name: Conta de Demonstração do Protocolo
    email: clerk@example.org
    roles:
      - { id: clerk-protocolo, title: Agente administrativo, unit: protocolo }
  - id: personnel
    name: Conta de Demonstração de Pessoal
    roles:
      - { id: personnel-pessoal, title: Analista, unit: pessoal }
  - id: engineer
    name: Conta de Demonstração de Obras
    roles:
      - { id: engineer-fiscalizacao, title: Fiscal de obras, unit: fiscalizacao }
  - id: trainee
    name: Conta de Demonstração de Estágio
    roles:
      - { id: trainee-protocolo, title: Estágio, unit: protocolo, canCapture: false }
  - id: citizen
    name: Conta de Demonstração sem Cargo
  - id: admin
    name: Conta de Demonstração da Administração
    permissions: [admin, auditor, operator]

legalBases:
  - { id: dados-pessoais, name: "Lei 12.527/2011, art. 31: informações pessoais", level: secret }
  - { id: seguranca, name: "Lei 12.527/2011, art. 23: segurança da sociedade ou do Estado", level: classified }

classes:
  - { code: "010.1", name: Correspondência oficial, default: true, retention: { after: 5y, then: dispose } }
  - { code: "020.1", name: Pasta funcional, legalBases: [dados-pessoais], retention: { after: 100y, then: keep } }
  - { code: "050.1", name: Plano de contingência, legalBases: [seguranca] }
  - { code: "410.1", name: Laudo de vistoria, agencies: [obras] }
