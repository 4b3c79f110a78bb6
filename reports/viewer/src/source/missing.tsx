// In place of source that the profile lacks: why, and what is known instead.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { heaviest, ranked } from '../model/breakdown';
import type { Place } from '../model/profile';
import { shareColumn, sparklineColumn, Table, textColumn } from '../ui/table';
import { useView, type View } from '../view';
import { FunctionTable } from '../views/flat';

const NOT_EMBEDDED =
    'It was unreadable when the job ended, in a system directory or too large, or the site leaves sources out.';

function whyMissing({ profile, breakdown }: View, node: number): string {
    if (node < 0) return 'Nothing was sampled in this span.';
    const { libraries, files } = profile.data;
    const own = profile.tree.nearest((candidate) => {
        const library = libraries[profile.func.library[profile.node.function[candidate]]];
        return library && !library.isRuntime;
    })[node];
    if (own < 0) return `There is no source for ${profile.nameOf(node)}, or for what calls it.`;
    const file = profile.node.file[own];
    if (file >= 0) return `The profile does not hold ${files[file].path}. ${NOT_EMBEDDED}`;
    const library = libraries[profile.func.library[profile.node.function[own]]];
    if (library.hasLines || breakdown.seconds === 0)
        return `${profile.nameOf(own)} has no line information.`;
    return `${library.name} has no debug information, so only its functions are known. Add -g to its build, and keep the optimisation flags.`;
}

function SampledLines({ file, line }: Place): JSX.Element {
    const { profile, scope, breakdown, showPlace } = useView();
    const lines = profile.lines();
    const { self, total } = breakdown.group(lines);
    const placeOf = (group: number): Place => profile.placeOf(lines.firstNode[group]);
    const rows = useMemo(
        () => ranked(total).filter((group) => placeOf(group).file === file),
        [total, file],
    );
    return (
        <Table
            label="Sampled lines"
            rows={rows}
            empty="Nothing in this file was sampled in this span."
            chosen={rows.find((group) => placeOf(group).line === line)}
            onChoose={(group) => showPlace(placeOf(group))}
            columns={[
                shareColumn('Total', breakdown, total),
                sparklineColumn((group) => scope.groupTimeline(lines, group, 'total')),
                shareColumn('Self', breakdown, self),
                textColumn('Position', (group) => profile.placeName(placeOf(group))),
                textColumn(
                    'Function',
                    (group) => profile.nameOf(lines.firstNode[group]),
                    3,
                    'code',
                ),
            ]}
        />
    );
}

/** `place` is given if the user chose a file whose text is not in the profile. */
export function MissingSource({ place }: { place?: Place }): JSX.Element {
    const view = useView();
    const { profile, breakdown, node } = view;
    const reason = useMemo(
        () =>
            place
                ? `The profile does not hold ${profile.data.files[place.file].path}. ${NOT_EMBEDDED}`
                : whyMissing(
                      view,
                      node >= 0 ? node : heaviest(breakdown.self.keys(), breakdown.self),
                  ),
        [breakdown, node, place?.file],
    );
    return (
        <>
            <div class="pane-bar missing" role="note">
                <b>No source</b>
                <span>{reason}</span>
            </div>
            {place ? <SampledLines {...place} /> : <FunctionTable label="Hottest functions" />}
        </>
    );
}
