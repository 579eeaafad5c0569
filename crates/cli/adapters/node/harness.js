// An adapter for ctopt. Edit `prepare`, then run:
//     ctopt check --inputs KIND -- node --single-threaded adapter.js
// That flag keeps the collector and the compiler from running beside the operation.
OPERATION

let count = 0;
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const operation = prepare(line.split(" ").map((field) => Buffer.from(field, "hex")));
  // The first four lines cover two classes or more, and warm the compiler up on each.
  if (count++ < 4) for (const end = Date.now() + 100; Date.now() < end; ) operation();
  const start = process.hrtime.bigint();
  const result = operation();
  const elapsed = process.hrtime.bigint() - start;
  process.stdout.write(`${elapsed} ${result instanceof Uint8Array ? Buffer.from(result).toString("hex") : ""}\n`);
});
