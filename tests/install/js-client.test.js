// The JavaScript package, installed outside the checkout by the commands of clients/js/README.md.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { promisify } from "node:util";
import { pages } from "../docs/pages.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const { blocks } = pages.find((page) => page.path === "clients/js/README.md");
const blockWith = (text) => blocks.find(({ code }) => code.includes(text)).code;

const TYPED = `import { connect, followStream, Refusal, type Frame } from "gestus";
import { bindThree, fetchModel } from "gestus/three";
import { Scene } from "three";
const client = await connect({ token: async () => "t" });
const { spoken } = await client.say("Hi.");
const frame: Frame | undefined = client.frame();
bindThree(client, new Scene()).joint("head")?.position.set(spoken.length, frame?.time ?? 0, 0);
export const used = [followStream, Refusal];
// @ts-expect-error
client.say(7);
// @ts-expect-error
(await fetchModel(client, [...client.characters.values()][0])).bones.get(7);
`;

describe("the JavaScript package", { timeout: 1_200_000 }, () => {
  const checkout = scratchFile("gestus");
  let server;
  const withOurServer = (text) => text.replaceAll("http://127.0.0.1:7480", server.url);

  async function shell(script, cwd) {
    const npm = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
    const env = { ...process.env, ...npm, GESTUS_CHECKOUT: checkout, GESTUS_REPOSITORY: `file://${checkout}` };
    const code = withOurServer(script);
    const { stdout } = await promisify(execFile)("bash", ["-ec", code], { cwd, env }).catch((error) =>
      assert.fail(`${code}\n${error.stdout}${error.stderr}`),
    );
    return stdout;
  }

  before(async () => {
    server = await startServer();
    for (const name of ["package.json", "package-lock.json", ".gitignore", "clients/js", "clients/web"]) {
      fs.cpSync(name, path.join(checkout, name), { recursive: true, filter: (file) => !file.endsWith("/dist") });
    }
    const author = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false";
    await shell(`git init -q && git add . && git ${author} commit -qm Test`, checkout);
    fs.symlinkSync(fs.realpathSync("node_modules"), path.join(checkout, "node_modules"));
  });
  after(() => server.stop());

  for (const [source, command] of [
    ["a built package", blockWith("npm pack")],
    ["a git URL", blockWith("git+")],
  ]) {
    it(`installs from ${source}, with ws alone, and works with its types`, async () => {
      const app = path.dirname(scratchFile("package.json", '{"type":"module","private":true}'));
      await shell(command, app);
      const modules = path.join(app, "node_modules");
      assert.deepEqual(
        fs.readdirSync(modules).filter((name) => !name.startsWith(".")),
        ["gestus", "ws"],
      );
      const { version } = JSON.parse(fs.readFileSync(path.join(modules, "gestus/package.json")));
      assert.equal(`gestus ${version}\n`, (await gestus(["--version"])).stdout);

      fs.writeFileSync(path.join(app, "first.js"), withOurServer(blockWith("await connect(")));
      await shell("node first.js", app);

      fs.mkdirSync(path.join(modules, "@types"));
      for (const name of ["three", "@types/three"]) {
        fs.symlinkSync(fs.realpathSync(`node_modules/${name}`), path.join(modules, name));
      }
      assert.match(await shell(`node -e 'import("gestus/three").then(console.log)'`, app), /bindThree/);
      fs.writeFileSync(path.join(app, "typed.ts"), TYPED);
      const tsc = fs.realpathSync("node_modules/typescript/bin/tsc");
      await shell(`node "${tsc}" --noEmit --strict --skipLibCheck --target es2022 --module nodenext typed.ts`, app);
    });
  }

  it("runs its example", async () => {
    const output = await shell(blockWith("talk.js"), checkout);
    assert.match(output, /^The wave peaks at \d.*\nIt was (interrupted|done) after "Well/);
  });
});
