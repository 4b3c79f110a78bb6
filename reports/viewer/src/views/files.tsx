// The source files that were sampled.
import type { JSX } from 'preact';
import { baseName } from '../format';
import { chosenPlace, hottestLineOf } from '../source/pane';
import { Table, textColumn } from '../ui/table';
import { useView } from '../view';
import { NOTHING_SAMPLED, timeColumns, useGroupRows } from './flat';

export function ProjectFiles(): JSX.Element {
    const view = useView();
    const { profile, showPlace } = view;
    const { files } = profile.data;
    const nameOf = (file: number): string => baseName(files[file].path);
    return (
        <Table
            label="Project files"
            empty={files.length ? NOTHING_SAMPLED : 'No source file is known: build with -g.'}
            rows={useGroupRows(profile.files(), (file) => files[file].path).rows}
            chosen={chosenPlace(view)?.file}
            onChoose={(file) => showPlace({ file, line: hottestLineOf(view, file) })}
            columns={[
                ...timeColumns(view, profile.files()),
                textColumn('File', nameOf, 2, 'code'),
                textColumn(
                    'Text',
                    (file) => (files[file].text ? '' : 'not in the profile'),
                    1,
                    'muted',
                ),
                textColumn(
                    'Directory',
                    (file) => files[file].path.slice(0, -nameOf(file).length),
                    4,
                    'muted',
                ),
            ]}
        />
    );
}
