import { IA5, OCTETS, oid, sequence, tagged } from "./der.js";
import { OIDS } from "./oids.js";

/** The published rules that a signature declares that it follows. */
export interface Policy {
  oid: string;
  /** The hash that the policy's file states of itself, in hex. It is not the hash of that file. */
  sha256: string;
  url: string;
}

/** ICP-Brasil's PAdES AD-RB 1.3. Only a signature by an ICP-Brasil certificate can meet it. */
export const ICP_BRASIL_POLICY: Policy = {
  oid: "2.16.76.1.7.1.11.1.3",
  sha256: "23e4be4b9b362172e4ebb0e72b86a133ece5aad843d8651c6e38a0ba3f08fc60",
  url: "http://politicas.icpbrasil.gov.br/PA_PAdES_AD_RB_v1_3.der",
};

export const policyIdentifier = (policy: Policy): Buffer =>
  sequence(
    oid(policy.oid),
    sequence(sequence(oid(OIDS.sha256)), tagged(OCTETS, Buffer.from(policy.sha256, "hex"))),
    sequence(sequence(oid(OIDS.policyUrl), tagged(IA5, Buffer.from(policy.url, "ascii")))),
  );
