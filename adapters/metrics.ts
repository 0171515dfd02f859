import { Gauge, Registry } from "prom-client";

const DAY_MS = 86_400_000;

/** What one process tells Prometheus. */
export class Metrics {
  readonly registry = new Registry();

  /** By tenant. The empty name is the certificate of all the others. */
  watchCertificates(expiries: Map<string, Date>): void {
    new Gauge({
      name: "lacre_certificate_expiry_days",
      help: "Days until a signing certificate expires.",
      labelNames: ["tenant"],
      registers: [this.registry],
      collect() {
        for (const [tenant, expiry] of expiries) this.set({ tenant }, (expiry.getTime() - Date.now()) / DAY_MS);
      },
    });
  }
}
