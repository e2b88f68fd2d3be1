import { readFileSync, readdirSync } from "node:fs";

/** The processor time of a server's workers, and of those of its threads whose names match. */
export function processorSeconds(pid, threadNames = /./) {
  const tasks = readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`);
  const children = tasks.flatMap((task) => readFileSync(`${task}/children`, "utf8").split(" ").filter(Boolean));
  const threads = tasks.filter((task) => threadNames.test(readFileSync(`${task}/comm`, "utf8")));
  const running = [...threads, ...children.map((child) => `/proc/${child}`)].map((path) => {
    try {
      return parseInt(readFileSync(`${path}/schedstat`, "utf8")) / 1e9;
    } catch {
      return 0; // It has ended since.
    }
  });
  const [endedUser, endedSystem] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(13, 15);
  return running.reduce((sum, seconds) => sum + seconds, (Number(endedUser) + Number(endedSystem)) / 100);
}
