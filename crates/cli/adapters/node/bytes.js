const crypto = require("node:crypto");

/**
 * Returns the call to time, which must not be async. Whatever is done before that is not timed.
 * @param {Buffer[]} fields
 * @returns {() => unknown}
 */
function prepare([secret]) {
  return () => crypto.createHash("sha256").update(secret).digest();
}
