// `node:path` inside the isolate. The host answers with Node's own.

/**
 * @param {string} name
 * @returns {(...values: string[]) => unknown}
 */
function onHost(name) {
  return (...values) => JSON.parse(hostPath(JSON.stringify([name, values])));
}

export const join = onHost("join");
export const resolve = onHost("resolve");
export const dirname = onHost("dirname");
export const basename = onHost("basename");
export const extname = onHost("extname");
export const relative = onHost("relative");
export const isAbsolute = onHost("isAbsolute");
export const parse = onHost("parse");
export const sep = "/";

export default { join, resolve, dirname, basename, extname, relative, isAbsolute, parse, sep };
