// The Python package as a user gets it: installed outside the checkout, with no network. Its own tests are in python/.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { scratchFile, startServer } from "../support/server.js";
import { codeBlocks, shellBlocks } from "./support/manual.js";

const README = "clients/python/README.md";
const PYTHON = execFileSync("scripts/find-python", { encoding: "utf8" }).trim();
const [FROM_FOLDER, FROM_GIT, TOUR, BARGE_IN] = shellBlocks(README)[0].split("\n");

describe("the Python package", { timeout: 600_000 }, () => {
  const project = scratchFile("project");
  let server;

  /** Runs a command in a copy of the project. pip installs into `site`, and finds the dependencies where they are. */
  async function shell(command, site = "") {
    const env = {
      ...process.env,
      ...{ GESTUS_TOKEN: "", PYTHON, PYTHONPATH: site, REPOSITORY: pathToFileURL(project).href },
      ...{ PIP_TARGET: site, PIP_NO_INDEX: "1", PIP_NO_DEPS: "1", PIP_NO_CACHE_DIR: "1" },
      PIP_NO_BUILD_ISOLATION: "0", // pip reads this as whether to isolate.
    };
    const prelude = 'python() { "$PYTHON" "$@"; }; pip() { python -m pip "$@"; }\n';
    const script = prelude + command.replaceAll("http://127.0.0.1:7480", server.url);
    return (await promisify(execFile)("bash", ["-euc", script], { cwd: project, env })).stdout;
  }

  async function install(command) {
    const site = scratchFile("site");
    await shell(command, site);
    const where = await shell("python -c 'import gestus; print(gestus.__file__)'", site);
    assert.equal(dirname(where), join(site, "gestus"));
    assert.ok(existsSync(join(site, "gestus/py.typed")));
    return site;
  }

  before(async () => {
    server = await startServer({ config: { speech: { voice: "kal16" } } });
    cpSync("clients/python", join(project, "clients/python"), { recursive: true });
    await shell(`export GIT_CONFIG_GLOBAL=/dev/null; git init -q; git add .
      git -c user.name=test -c user.email=test@example.org commit -qm test`);
  });
  after(() => server.stop());

  it("installs from its folder, and runs the tour", async () => {
    const printed = await shell(TOUR, await install(FROM_FOLDER));
    assert.match(
      printed,
      /^Said: Hello! Let me show you something\.\nThe block is done; the hand rose to \d\.\d\d m\.\n$/,
    );
  });

  it("installs from a git URL, and runs the barge-in", async () => {
    assert.match(await shell(BARGE_IN, await install(FROM_GIT)), /^interrupted after '/);
  });

  it("installs from a wheel, and runs the README's program", async () => {
    const site = await install("pip wheel -w wheels ./clients/python; pip install wheels/gestus-*-py3-none-any.whl");
    const printed = await shell(`python - <<'END'\n${codeBlocks(README, "python")[0]}\nEND`, site);
    assert.match(printed, /^Hello!$/m);
    assert.match(printed, /^\(55, 4\) [01]\.\d+$/m);
  });
});
