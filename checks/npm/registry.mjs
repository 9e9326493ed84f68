// Usage: node checks/npm/registry.mjs FOLDER
// An npm registry on loopback that has the tarballs of FOLDER. It prints its address, and ends with
// its standard input.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

const folder = process.argv[2];
/** @type {Map<string, string | Buffer>} */
const bodies = new Map();
const server = http.createServer((request, response) => {
  const body = bodies.get(decodeURIComponent(request.url ?? ""));
  response.writeHead(body ? 200 : 404).end(body ?? "{}");
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const address = `http://127.0.0.1:${port}`;

for (const file of fs.readdirSync(folder).filter((name) => name.endsWith(".tgz"))) {
  const input = fs.readFileSync(path.join(folder, file));
  const text = execFileSync("tar", ["-xzO", "package/package.json"], { input, encoding: "utf8" });
  const manifest = JSON.parse(text);
  const { name, version } = manifest;
  const shasum = createHash("sha1").update(input).digest("hex");
  const versions = { [version]: { ...manifest, dist: { tarball: `${address}/${file}`, shasum } } };
  bodies.set(`/${file}`, input);
  bodies.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
}

console.log(address);
process.stdin.resume().on("end", () => process.exit(0));
