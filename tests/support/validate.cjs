// node validate.cjs NODE_MODULES FILE...: prints the Khronos validator's error codes for each file.
const fs = require("fs");
const path = require("path");
const [modules, ...files] = process.argv.slice(2);
const validator = require(path.join(modules, "gltf-validator"));

async function errorCodes(file) {
  const beside = async (uri) => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
  const options = { externalResourceFunction: beside, ignoredIssues: ["UNUSED_OBJECT"] };
  const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), options);
  return [...new Set(issues.messages.filter((m) => m.severity === 0).map((m) => m.code))];
}

(async () => {
  const codes = [];
  for (const file of files) codes.push(await errorCodes(file));
  console.log(JSON.stringify(codes));
})();
