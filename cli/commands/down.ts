import { type JsonOption, report } from "../output.js";
import { stopServices } from "../stack/control.js";
import { currentHome } from "../stack/home.js";
import { servicesNamed } from "../stack/names.js";

export async function down(names: string[], options: JsonOption): Promise<void> {
  const stopped = await stopServices(currentHome(), servicesNamed(names));
  report(options, { stopped }, stopped.length > 0 ? `Stopped ${stopped.join(", ")}.` : "Nothing was running.");
}
