import { createTransport } from "nodemailer";
import { Outage } from "./outage.js";
import type { Settings } from "./settings.js";

export interface Mail {
  /** The same for every attempt, so that a mail program can drop a repeat. */
  id: string;
  senderName: string;
  to: string;
  subject: string;
  text: string;
}

export interface Mailer {
  /** "later" and "never" are the server's word on this one message. */
  send(mail: Mail): Promise<"sent" | "later" | "never">;
  close(): Promise<void>;
}

const SILENCE_MS = 20_000;

export function openMailer(url: string, { LACRE_MAIL_FROM: address }: Settings): Mailer {
  const timeouts = { connectionTimeout: SILENCE_MS, greetingTimeout: SILENCE_MS, socketTimeout: SILENCE_MS };
  const transport = createTransport({ url, pool: true, maxRequeues: 0, ...timeouts });
  return {
    async send({ id, senderName, to, subject, text }) {
      const messageId = `<${id}@${address.split("@").at(-1)}>`;
      const headers = { "Auto-Submitted": "auto-generated" };
      try {
        await transport.sendMail({
          from: { name: senderName, address },
          to: { name: "", address: to },
          subject,
          text,
          messageId,
          headers,
        });
        return "sent";
      } catch (error) {
        // The server's words name the recipient, so only its codes are passed on.
        const { code, command, responseCode = 0 } = error as { code?: string; command?: string; responseCode?: number };
        const isAboutThisOne =
          (command === "RCPT TO" || code === "EMESSAGE") && responseCode >= 400 && responseCode !== 421;
        if (isAboutThisOne) return responseCode < 500 ? "later" : "never";
        if (code === "EENVELOPE" && command === "API") return "never";
        throw new Outage(`The mail server takes no mail: ${code} ${responseCode || ""}`.trim());
      }
    },
    close: () => Promise.resolve(transport.close()),
  };
}
