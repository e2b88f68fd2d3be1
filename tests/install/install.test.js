// What `make install` and `make deb` give, used from outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync, readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, it } from "node:test";
import { promisify } from "node:util";
import { request } from "../support/http.js";
import { PATIENT, fetchPiperVoice } from "../support/piper.js";
import { block, speech, writeWav } from "../support/samples.js";
import { configFile, scratchFile, startServer } from "../support/server.js";

const checkout = process.cwd();
const elsewhere = dirname(scratchFile("unused"));
process.chdir(elsewhere);

/** Gives stdout, and fails unless the exit status is 0. */
async function run(program, args, { env, cwd } = {}) {
  const options = { cwd, env: { ...process.env, MAKEFLAGS: "", ...env }, maxBuffer: 1 << 26 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

const make = (...args) => run("make", args, { cwd: checkout });
const filesUnder = async (root) => (await run("find", [root, "!", "-type", "d"])).split("\n").filter(Boolean);
const page = (name) => readFileSync(join(checkout, "docs", name), "utf8");
const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]);

async function assertSpeaks(server, language) {
  const body = block("b", speech("Ja", `lang="${language}"`));
  const { json } = await request(`${server.url}/bml?character=${language}`, { body });
  assert.deepEqual(
    json.filter(({ type }) => type === "warning"),
    [],
  );
  assert.equal(json.find(({ type }) => type === "prediction").behaviors[0].realised, "exactly");
}

function itWorks(prefix) {
  it("serves its viewer and speaks with both voices, through a link to it", async (t) => {
    const link = scratchFile("another-name");
    symlinkSync(join(prefix(), "bin/gestus"), link);
    const server = await startServer({ program: link });
    t.after(() => server.stop());
    for (const path of ["index.html", "viewer.js", "examples.json"])
      assert.deepEqual((await request(`${server.url}/${path}`)).bytes, readFileSync(join(checkout, "build/web", path)));
    for (const language of ["en", "de"]) await assertSpeaks(server, language);
  });

  it("speaks with Piper", async () => {
    const line = scratchFile("line.xml", block("b", speech("Yes")));
    const env = { GESTUS_VOICES: await fetchPiperVoice() };
    const output = await run(
      join(prefix(), "bin/gestus"),
      ["render", line, "--fps", "1", "--strict", "--config", configFile(PATIENT)],
      { env },
    );
    assert.match(output, /"name":"EH"/);
  });

  it("decodes sound files", async () => {
    const line = scratchFile("line.wav", writeWav(8000, Array(800).fill([0])));
    assert.match(await run(join(prefix(), "bin/gestus"), ["bake", line, "--out", scratchFile("clips")]), /line\.json/);
  });

  it("has its examples, defaults and schemas, and no link that leads nowhere", async () => {
    const share = join(prefix(), "share/gestus");
    const files = ["config/examples/hello.xml", "config/defaults.json"].map((name) => join(share, name));
    assert.equal(await run(join(prefix(), "bin/gestus"), ["check", ...files]), "");
    assert.deepEqual(readdirSync(join(share, "schemas")), readdirSync(join(checkout, "schemas")));
    assert.equal(await run("find", [prefix(), "-xtype", "l"]), "");
  });
}

describe("make install", { timeout: 900_000 }, () => {
  const home = join(elsewhere, "a home");
  const prefix = join(home, ".local");
  const spaceless = join(elsewhere, "prefix"); // The shell would split pkg-config's answer at a space.
  const env = { PKG_CONFIG_PATH: join(spaceless, "lib/pkgconfig"), LD_LIBRARY_PATH: join(spaceless, "lib") };
  const [installing, uninstalling] = blocksOf(page("install.md"), "sh").filter((text) => text.includes("$HOME"));
  const follow = (commands) => run("sh", ["-ec", `umask 077\n${commands}`], { cwd: checkout, env: { HOME: home } });
  const folder = dirname(scratchFile("embed.c"));

  before(async () => {
    await follow(installing);
    symlinkSync(prefix, spaceless);
  });

  itWorks(() => prefix);

  it("may be run again under a server, which still finds its voices", async (t) => {
    const server = await startServer({ program: join(prefix, "bin/gestus") });
    t.after(() => server.stop());
    await follow(installing);
    for (const language of ["en", "de"]) await assertSpeaks(server, language);
  });

  it("leaves every file readable by all, whatever the umask", async () => {
    assert.equal(await run("find", [join(prefix, "lib"), join(prefix, "share"), "!", "-perm", "-044"]), "");
  });

  it("has a man page with every command and flag of the help", async () => {
    const file = join(prefix, "share/man/man1/gestus.1");
    assert.equal(await run("mandoc", ["-Tlint", "-Wwarning", file]), "");
    const manual = (await run("mandoc", ["-Tascii", file])).replace(/.[\b]/g, "").replace(/\s+/g, " ");
    const help = (...args) => run(join(prefix, "bin/gestus"), [...args, "--help"]);
    const commands = [...(await help()).matchAll(/^ {2}([a-z]+) /gm)].map((match) => match[1]);
    assert.ok(commands.includes("serve") && commands.includes("render"));
    for (const command of commands)
      for (const line of (await help(command)).split("\n"))
        assert.ok(manual.includes(line.replace(/^Usage: |`/g, "").replace(/\s+/g, " ")), line);
  });

  it("builds the manual's example against the shared library, the static one, and as C++", async () => {
    const [source] = blocksOf(page("embedding.md"), "c");
    assert.equal(source, readFileSync(join(prefix, "share/gestus/embed.c"), "utf8"));
    writeFileSync(join(folder, "embed.c"), source);
    const [shared, linkedIn] = blocksOf(page("embedding.md"), "sh");
    const output = await run("sh", ["-ec", shared], { cwd: folder, env });
    assert.match(output, /^speech b:s$[^]*^progress b:h:stroke$[^]*^progress b:end$/m);
    assert.doesNotMatch(output, /^warning/m);
    assert.ok(new Set(output.match(/head .*/g)).size > 20);
    assert.equal(await run("sh", ["-ec", linkedIn], { cwd: folder, env: { ...env, LD_LIBRARY_PATH: "" } }), output);
    const strictly = "c++ -x c++ -Wall -Wextra -Wpedantic -Werror - $(pkg-config --cflags --libs gestus) -o from-c++";
    const host = '#include <gestus.h>\nint main() { return gestus_joint_find("hips"); }';
    await run("sh", ["-ec", `echo '${host}' | ${strictly} && ./from-c++`], { cwd: folder, env });
  });

  it("gives a library that reads and writes decimal points in a host that uses commas", async () => {
    await run("localedef", ["-i", "de_DE", "-f", "ISO-8859-1", join(folder, "de_DE")]);
    const commands = `cc "$SOURCE" $(pkg-config --cflags --libs gestus) -o commas && LC_ALL=de_DE ./commas`;
    const source = join(checkout, "tests/install/comma_host.c");
    const output = await run("sh", ["-ec", commands], {
      cwd: folder,
      env: { ...env, LOCPATH: folder, SOURCE: source },
    });
    for (const expected of [/"end":1\.5,/, /"t":0\.25,/, /^0,5$/m]) assert.match(output, expected);
  });

  it("gives libraries that show the header's names and no other", async () => {
    const declared = [...new Set(readFileSync(join(prefix, "include/gestus.h"), "utf8").match(/gestus_\w+(?=\()/g))];
    for (const [library, table] of [
      ["libgestus.so", "--dynamic"],
      ["libgestus.a", "--extern-only"],
    ]) {
      const symbols = await run("nm", [table, "--defined-only", join(prefix, "lib", library)]);
      assert.deepEqual(symbols.match(/(?<=^\w+ \w ).*/gm).sort(), declared.sort());
    }
  });

  it("is undone by make uninstall, which like a second install keeps settings that were changed", async () => {
    const settings = join(prefix, "etc/gestus/config.json");
    writeFileSync(settings, "{}");
    await follow(`${installing}\n${uninstalling}`);
    assert.deepEqual(await filesUnder(prefix), [settings]);
    assert.equal(readFileSync(settings, "utf8"), "{}");
  });
});

describe("make install with DESTDIR", { timeout: 900_000 }, () => {
  const [stage, prefix] = ["stage", "final"].map((name) => join(elsewhere, name));
  const unit = join(prefix, "lib/systemd/system/gestus.service");

  before(async () => {
    await make("install", `DESTDIR=${stage}`, `PREFIX=${prefix}`);
    assert.ok(!existsSync(prefix));
    renameSync(join(stage, prefix), prefix);
    assert.deepEqual(await filesUnder(stage), []);
  });

  it("gives a unit that systemd accepts, and whose command serves", async () => {
    const { stderr } = await promisify(execFile)("systemd-analyze", ["verify", "--man=no", unit]);
    assert.doesNotMatch(stderr, /gestus/);
    const [program, command, ...args] = readFileSync(unit, "utf8")
      .match(/^ExecStart=(.*) \$GESTUS_FLAGS$/m)[1]
      .split(" ");
    assert.equal(command, "serve");
    await (await startServer({ program, args })).stop();
  });

  it("leaves nothing after make uninstall", async () => {
    await make("uninstall", `PREFIX=${prefix}`);
    assert.deepEqual(await filesUnder(prefix), []);
  });
});

describe("make deb", { timeout: 900_000, skip: !existsSync("/var/lib/dpkg") && "this system has no dpkg" }, () => {
  const root = join(elsewhere, "root");
  let file;

  before(async () => {
    const commands = blocksOf(page("install.md"), "sh").find((text) => text.includes("make deb"));
    await run("sh", ["-ec", commands], { cwd: checkout });
    const packages = readdirSync(join(checkout, "build")).filter((name) => name.endsWith(".deb"));
    assert.equal(packages.length, 1);
    file = join(checkout, "build", packages[0]);
    await run("dpkg-deb", ["--extract", file, root]);
  });

  itWorks(() => join(root, "usr"));

  it("depends on the libraries that it loads, and keeps its settings over an upgrade", async () => {
    const depends = await run("dpkg-deb", ["--field", file, "Depends"]);
    for (const name of ["libxml2", "libwebsockets", "libflite", "libespeak-ng", "libavformat", "libprotobuf-c"])
      assert.ok(depends.includes(name), name);
    assert.equal(await run("dpkg-deb", ["--info", file, "conffiles"]), "/etc/gestus/config.json\n");
    assert.ok(statSync(join(root, "etc/gestus/config.json")).isFile());
  });

  it("builds the example", async () => {
    const libraries = dirname((await filesUnder(root)).find((path) => path.endsWith("/libgestus.so")));
    const env = { PKG_CONFIG_PATH: join(libraries, "pkgconfig"), LD_LIBRARY_PATH: libraries };
    const [commands] = blocksOf(page("embedding.md"), "sh");
    assert.match(await run("sh", ["-ec", commands], { cwd: join(root, "usr/share/gestus"), env }), /progress b:end/);
  });
});
