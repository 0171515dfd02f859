/** An expected failure: its message says the cause and what to do, and no stack trace is shown. */
export class Failure extends Error {
  /** 1 is a "no"; 2 is "could not run". */
  readonly exitCode: 1 | 2;

  constructor(message: string, exitCode: 1 | 2 = 2) {
    super(message);
    this.exitCode = exitCode;
  }
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "does not exist",
  EACCES: "may not be used by this user",
  EISDIR: "is a folder, not a file",
  ENOTDIR: "is not inside a folder",
  EEXIST: "is a file, not a folder",
  EROFS: "is on a read-only disk",
};

const HINTS: [RegExp, string][] = [
  [
    /SASL \w+( \w+)? authentication|SASL mechanism|Connection error:.*(certificate|TLS|SSL)|Closed connection/,
    "Check Kafka's settings: LACRE_KAFKA_TLS, LACRE_KAFKA_CA and LACRE_KAFKA_SASL_*.",
  ],
  [
    /ECONNREFUSED|reach database server|does not answer|not answering|Connection error/,
    "Start it, or for the local stack run: lacre up",
  ],
  [
    /"lacre_streaming[\w.]*" does not exist/,
    "Is LACRE_DATABASE_URL the application's database? If it is new, run: lacre migrate",
  ],
  [
    /role "lacre_\w+" does not exist|(relation|schema|table) .* does not exist|permission denied to set role/,
    "Run: lacre migrate",
  ],
];

/** What to tell the person about anything that a command threw. */
export function explain(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code = "", path, message, stack } = error as NodeJS.ErrnoException;
  const fileProblem = FILE_PROBLEMS[code];
  if (fileProblem && path) return new Failure(`${path} ${fileProblem}.`);

  const text = message?.trim() || code || String(error);
  const hint = HINTS.find(([symptom]) => symptom.test(text))?.[1];
  const trace = process.env.LACRE_LOG_LEVEL === "debug" ? stack : undefined;
  return new Failure([text, hint, trace].filter(Boolean).join("\n"));
}
