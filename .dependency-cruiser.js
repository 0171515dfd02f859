/** Each folder, and the others that it may import. docs/architecture.md says what they hold. */
const BELOW_ADAPTERS = ["domain", "lib", "schemas"];
const BELOW_PRODUCERS = ["records", "render", "adapters", ...BELOW_ADAPTERS];
const MAY_IMPORT = {
  cli: ["api", "consumers", "producers", ...BELOW_PRODUCERS],
  api: ["producers", ...BELOW_PRODUCERS],
  consumers: ["producers", ...BELOW_PRODUCERS],
  producers: BELOW_PRODUCERS,
  records: ["render", "adapters", ...BELOW_ADAPTERS],
  render: ["adapters", ...BELOW_ADAPTERS],
  adapters: ["prisma", ...BELOW_ADAPTERS],
  domain: ["lib", "schemas"],
  lib: [],
  schemas: [],
};

/** @type {(name: string, from: object, to: object) => object} */
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) =>
      forbid(
        `${folder}-imports-only-below`,
        { path: `^${folder}/` },
        { dependencyTypes: ["local"], pathNot: `^(${[folder, ...allowed].join("|")})/` },
      ),
    ),
    forbid("libraries-stand-alone", { path: "^lib/([^/]+)/" }, { path: "^lib/", pathNot: ["^lib/$1/", "^lib/result"] }),
    forbid(
      "consumers-stand-alone",
      { path: "^consumers/([^/]+)/" },
      { path: "^consumers/[^/]+/", pathNot: "^consumers/$1/" },
    ),
    forbid("domain-does-no-io", { path: "^domain/" }, { dependencyTypes: ["core"] }),
    forbid("client-runs-in-browsers", { path: "^lib/client/" }, { dependencyTypesNot: ["local"] }),
    forbid("kafkajs-is-wrapped", { pathNot: "^(lib/streaming/kafka|bench)/" }, { path: "^node_modules/kafkajs/" }),
    forbid("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
    forbid("everything-resolves", {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: "^(node_modules|prisma/client)/" },
    exclude: { path: "^(dist|test|examples|scripts|bin)/|\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
