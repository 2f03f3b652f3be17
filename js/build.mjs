// Bundles the explorer, with its styles, into the one file that the Python package ships.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const target = ["chrome111", "firefox113", "safari16.4"];
const styles = await build({
  entryPoints: ["src/styles/index.css"],
  bundle: true,
  minify: true,
  write: false,
  target,
});
const credits = ["preact", "d3-scale", "d3-format", "d3-array", "d3-color", "d3-interpolate"]
  .map((name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}`)
  .join("\n\n");

await build({
  entryPoints: ["src/index.tsx"],
  outfile: "../modeldiff_nb/views/static/explorer.js",
  bundle: true,
  minify: true,
  format: "esm",
  target,
  define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
  footer: { js: `/*! Bundled libraries:\n\n${credits}\n*/` },
});
