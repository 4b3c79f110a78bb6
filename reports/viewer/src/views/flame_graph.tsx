import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatPercent, formatSeconds, shortName } from '../format';
import { activityColour } from '../model/activity';
import { heaviest } from '../model/breakdown';
import { framesOf } from '../model/frames';
import { readIndex } from '../state';
import { colour } from '../theme';
import { activityShares, Empty, Legend } from '../ui/bits';
import { type Box, Flame } from '../ui/flame';
import { useView, type View } from '../view';
import { NOTHING_SAMPLED } from './flat';

/** A function's name and figures, for a tooltip. */
export function describeFunction(
    { profile, breakdown }: View,
    func: number,
    self: number,
    total: number,
): JSX.Element {
    return (
        <>
            <b>{profile.func.name[func]}</b>
            <div class="muted">{profile.libraryOf(func)}</div>
            <div>
                {formatPercent(breakdown.share(total))} in all ({formatSeconds(total)}),{' '}
                {formatPercent(breakdown.share(self))} self
            </div>
        </>
    );
}

export function FlameGraph(): JSX.Element {
    const view = useView();
    const { profile, breakdown, state, update, query, matches } = view;
    const { tree, func, grouping } = framesOf(profile);
    const { self, total } = breakdown.group(grouping);
    const kinds = profile.activities.length;
    const byActivity = useMemo(
        () => tree.accumulate(breakdown.byGroupAndActivity(grouping), kinds),
        [breakdown],
    );
    const focus = readIndex(state, 'flame', tree.count);
    if (breakdown.seconds === 0) return <Empty>{NOTHING_SAMPLED}</Empty>;

    const secondsOf = (frame: number): Float64Array =>
        byActivity.subarray(frame * kinds, (frame + 1) * kinds);
    const paint = (
        context: CanvasRenderingContext2D,
        { frame, x, y, width, height }: Box,
    ): void => {
        const seconds = secondsOf(frame);
        const isMatch = matches(profile.func.name[func[frame]]);
        context.globalAlpha = !isMatch
            ? 0.1
            : query
              ? 0.75
              : 0.42 + 0.3 * Math.sqrt(self[frame] / total[frame]);
        context.fillStyle = colour(
            activityColour(profile.activities[heaviest(seconds.keys(), seconds)]),
        );
        context.fillRect(x, y, width, height);
    };
    const describe = (frame: number): JSX.Element => (
        <>
            {describeFunction(view, func[frame], self[frame], total[frame])}
            <Legend
                shares={activityShares(
                    profile.activities,
                    secondsOf(frame).map((seconds) => seconds / total[frame]),
                )}
            />
        </>
    );
    return (
        <>
            <div class="pane-bar">
                <button disabled={focus < 0} onClick={() => update({ flame: null })}>
                    Show all
                </button>
                <span class="muted">
                    Width is time, colour the main activity, and a deeper colour more self time.
                    Double-click to zoom.
                </span>
            </div>
            <Flame
                label="Flame graph"
                tree={tree}
                weights={total}
                name={(frame) => shortName(profile.func.name[func[frame]])}
                paint={paint}
                inputs={[query]}
                describe={describe}
                chosen={grouping.of[view.node] ?? -1}
                focus={focus}
                onChoose={(frame) => view.showNode(breakdown.nodeFor(grouping, frame))}
                onFocus={(frame) => update({ flame: frame < 0 ? null : frame })}
            />
        </>
    );
}
