import { scratchFile } from "./server.js";

/** The environment of a server whose only sound devices are those of this ALSA config. ALSA keeps some of it until exit. */
export const withAlsa = (config) => ({
  ALSA_CONFIG_PATH: scratchFile("alsa.conf", config),
  LSAN_OPTIONS: `suppressions=${scratchFile("leaks", "leak:libasound\n")}:print_suppressions=0`,
});
