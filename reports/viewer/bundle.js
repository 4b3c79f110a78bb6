// node bundle.js NODE_MODULES OUTPUT: writes the viewer as one page, with its script, its styles
// and the licences of the libraries in it.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [modules, output] = process.argv.slice(2).map((path) => resolve(path));
const here = dirname(fileURLToPath(import.meta.url));
const esbuild = createRequire(`${modules}/`)('esbuild');

function licences(inputs) {
    const folders = new Set(
        inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
    );
    const notices = [...folders].map((relative) => {
        const folder = resolve(here, relative);
        const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
        const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
        if (!file) throw new Error(`${name} has no licence file`);
        return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}`;
    });
    return notices.sort().join('\n\n\n').replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const built = await esbuild
    .build({
        absWorkingDir: here,
        entryPoints: ['src/main.tsx'],
        outdir: 'unwritten',
        nodePaths: [modules],
        bundle: true,
        minify: true,
        write: false,
        metafile: true,
        legalComments: 'none',
        target: ['chrome100', 'firefox102', 'safari16'],
        jsx: 'automatic',
        jsxImportSource: 'preact',
    })
    .catch(() => process.exit(1));
const textOf = (extension) => built.outputFiles.find(({ path }) => path.endsWith(extension)).text;

// Within a script element, these two would change where the HTML parser thinks that it ends.
const script = textOf('.js').replace(/<(!--|script)/gi, '\\x3c$1');
const style = textOf('.css');
const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
].join('; ');
const icon = encodeURIComponent(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">' +
        '<path fill="#3b82d6" d="M1 1h14v14H1z"/>' +
        '<path fill="#3fa34d" d="M1 15V5h4v4h3V3h4v8h3v4z"/></svg>',
);

writeFileSync(
    `${output}.new`,
    `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>map-profile</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
<style>${style}</style>
</head>
<body>
<div id="root"><noscript>The viewer needs JavaScript.</noscript></div>
<pre id="licences" hidden>${licences(Object.keys(built.metafile.inputs))}</pre>
<!--payload-->
<script>${script}</script>
</body>
</html>
`,
);
renameSync(`${output}.new`, output);
