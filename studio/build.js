// Builds src/ into bridges/studio/static/: our own code, and apart from it the libraries, under vendor/.
import { copyFile, readFile, readdir, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const out = "../bridges/studio/static";
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

// cytoscape-dagre ships with these inside it, where esbuild cannot see them.
const INSIDE = ["@dagrejs/dagre", "@dagrejs/graphlib"];

const librariesApart = {
  name: "libraries-apart",
  setup: (builder) =>
    builder.onResolve({ filter: /\/libraries\.js$/ }, () => ({ path: "./vendor/libraries.js", external: true })),
};

async function notice(name) {
  const folder = `node_modules/${name}`;
  const { version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  return `${name} ${version} (${license})\n\n${(await readFile(`${folder}/${file}`, "utf8")).trim()}\n`;
}

const { metafile } = await build({
  ...common,
  entryPoints: ["src/libraries.js"],
  outdir: `${out}/vendor`,
  minify: true,
  metafile: true,
  banner: { js: "/* Third-party libraries. Their licences are in LICENSES.txt. */" },
});
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/(?<=^node_modules\/)(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = await Promise.all([...new Set([...bundled, ...INSIDE])].sort().map(notice));
await writeFile(`${out}/vendor/LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));

const banner = "/* Built from studio/src by `npm run build`. Edit the sources, not this file. */";
await build({
  ...common,
  entryPoints: ["src/app.jsx", "src/styles/app.css"],
  entryNames: "[name]",
  outdir: out,
  minifyWhitespace: true,
  jsxFactory: "h",
  jsxFragment: "Fragment",
  inject: ["src/jsx.js"],
  loader: { ".md": "text" },
  plugins: [librariesApart],
  banner: { js: banner, css: banner },
});
await Promise.all(["index.html", "icon.svg"].map((name) => copyFile(`src/${name}`, `${out}/${name}`)));
