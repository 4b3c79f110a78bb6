// node viewer.js MAP ROUNDS FEW MANY: the browser's half of ./viewer, in the profiles' directory.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';

const [map, rounds, ...sizes] = process.argv.slice(2);
const TABS = ['stacks', 'functions', 'flame', 'heat'];
const SELECTIONS = 5;

/** In the page: from the start of navigation to the end of the first frame that has stacks. */
function watchFirstPaint() {
    window.painted = new Promise((resolve) => {
        const look = () =>
            document.querySelector('[role=treegrid] .sparkline')
                ? setTimeout(() => resolve(performance.now()))
                : requestAnimationFrame(look);
        look();
    });
}

/** In the page: from a change of the view's state to the end of the frame that shows it. */
async function timeChange(changes) {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const [key, value] of Object.entries(changes)) state.set(key, value);
    const start = performance.now();
    await new Promise((resolve) => {
        addEventListener('hashchange', resolve, { once: true });
        location.hash = state;
    });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}

async function serve(file) {
    const server = spawn(map, ['--no-browser', file]);
    let said = '';
    while (!/http:\/\/\S+\n/.test(said)) said += await once(server.stderr, 'data');
    return { url: /http:\/\/\S+/.exec(said)[0], server };
}

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

async function measure(browser, size) {
    const times = {};
    const { url, server } = await serve(`${size}.map`);
    try {
        for (const [way, address] of [
            ['served', url],
            ['offline', pathToFileURL(`${size}.html`).href],
        ]) {
            const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
            await page.addInitScript(watchFirstPaint);
            await page.goto(address);
            times[`first paint, ${way}`] = await page.evaluate(() => window.painted);
            for (const tab of way === 'offline' ? TABS : []) {
                await page.evaluate(timeChange, { tab });
                const each = [];
                for (let i = 1; i <= SELECTIONS; i++)
                    each.push(await page.evaluate(timeChange, { span: `${i}-${10 + i}` }));
                times[`selection, ${tab}`] = median(each);
            }
            await page.close();
        }
    } finally {
        server.kill();
    }
    return times;
}

function spread(values, decimals) {
    const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)];
    return `${middle.toFixed(decimals)} (${least.toFixed(decimals)} to ${most.toFixed(decimals)})`;
}

const browser = await chromium.launch({
    executablePath:
        process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
});
const [few, many] = [[], []];
for (let round = 0; round < Number(rounds); round++) {
    few.push(await measure(browser, sizes[0]));
    many.push(await measure(browser, sizes[1]));
}
await browser.close();

const print = (...cells) =>
    console.log(
        cells
            .map((cell) => cell.padEnd(24))
            .join('')
            .trimEnd(),
    );
print('median (least to most)', ...sizes.map((size) => `${size} ranks, ms`), 'ratio');
for (const name of Object.keys(few[0])) {
    const [small, large] = [few, many].map((runs) => runs.map((times) => times[name]));
    print(
        name,
        spread(small, 0),
        spread(large, 0),
        spread(
            large.map((time, i) => time / small[i]),
            2,
        ),
    );
}
