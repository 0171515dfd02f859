/** Aborts on Ctrl-C, SIGTERM or a closed terminal, none of which then ends the process by itself. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  // Not `once`: npm passes a signal on to a process that has had it already.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => controller.abort());
  // Writing to a terminal that has closed must not cut short the cleaning up.
  process.stderr.on("error", () => undefined);
  return controller.signal;
}
