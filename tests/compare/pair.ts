// The pair that the browser tests compare. tests/viewer/generate.c says what each run does:
//
//   baseline, 6 ranks     assembles until 2 s, solves until 5 s, writes until 5.5 s
//   current, 12 ranks     assembles until 2 s, solves until 3.5 s, writes until 4 s
//
// The two files have one name, in different directories.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { alter, test as base, generate, ROOT } from '../viewer/fixtures';

export const LONGER = 5.5;

export const test = base.extend<{ compare }, { pair }>({
    pair: [
        ({ scratch }, use) => {
            const [baseline, current] = [
                ['old', 'baseline'],
                ['new', 'example'],
            ].map(([folder, kind]) => {
                mkdirSync(join(scratch, folder));
                return generate(
                    join(scratch, folder, 'run.map'),
                    kind,
                    join(ROOT, 'tests/viewer/example'),
                );
            });
            alter(baseline, "UPDATE map_libraries SET compiler = replace(compiler, '-O2', '-O0')");
            alter(
                baseline,
                "UPDATE map_series SET absent = 'this node has no such counter', slots = NULL WHERE name = 'page_faults'",
            );
            return use({ baseline, current, args: [`--baseline=${baseline}`, current] });
        },
        { scope: 'worker', timeout: 300_000 },
    ],
    compare: ({ open, pair }, use) => use((state = {}) => open(pair.args, state)),
});

export const runRow = (page, side) =>
    page.getByRole('group', { name: RegExp(`^${side} run$`, 'i') });

/** The page's coordinates of a moment in the Alignment Points view. */
export async function spot(page, side, seconds): Promise<[number, number]> {
    const { x, y, width, height } = await runRow(page, side).locator('canvas').boundingBox();
    return [x + (width * seconds) / LONGER, y + height / 2];
}

/** Each point's [baseline, current] seconds, to a tenth. */
export async function points(page) {
    const ends = (side) =>
        runRow(page, side)
            .getByRole('slider')
            .evaluateAll((all) => all.map((end) => Math.round(end.ariaValueNow * 10) / 10));
    const current = await ends('current');
    return (await ends('baseline')).map((seconds, i) => [seconds, current[i]]);
}

/** Presses at one moment of a run, and lets go at another. */
export async function pull(page, side, from, to) {
    await page.mouse.move(...(await spot(page, side, from)));
    await page.mouse.down();
    if (to !== from) await page.mouse.move(...(await spot(page, side, to)), { steps: 2 });
    await page.mouse.up();
}

/** Where a canvas has gaps and red lines, in tenths of `duration` seconds across its width. */
export function alignmentOn(canvas, duration) {
    return canvas.evaluate((element, seconds) => {
        const { width } = element;
        const { data } = element.getContext('2d').getImageData(0, 0, width, 1);
        const timeAt = (x) => Math.round((10 * seconds * x) / width) / 10;
        const found = { gaps: [], marks: [] };
        let start = -1;
        for (let x = 0; x <= width; x++) {
            const [red, green, blue, alpha] = data.subarray(4 * x, 4 * x + 4);
            const isGap =
                alpha > 20 && alpha < 160 && Math.abs(red - 128) + Math.abs(blue - 148) < 24;
            if (red > 200 && green < 60 && blue < 60) found.marks.push(timeAt(x));
            if (isGap && start < 0) start = x;
            if (isGap || start < 0) continue;
            if (x - start > 2) found.gaps.push([timeAt(start), timeAt(x)]);
            start = -1;
        }
        return found;
    }, duration);
}
