// What the program printed, and the files that it read and wrote.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { text } from '../column';
import { formatBytes, formatCount, formatSeconds } from '../format';
import type { ProfileData } from '../payload';
import { Choice, Empty } from '../ui/bits';
import { numberColumn, Table, textColumn } from '../ui/table';
import { useView } from '../view';

function Stream({ output }: { output: ProfileData['outputs'][number] }): JSX.Element {
    const { query, matches } = useView();
    const { rank, isStderr, leftOut } = output;
    const parts = useMemo(() => {
        const [head, tail] = [text(output.head), text(output.tail)];
        return leftOut > 0 ? [head, tail] : [head + tail];
    }, [output]);
    const [head, tail] = parts.map((part) =>
        query ? part.split('\n').filter(matches).join('\n') : part,
    );
    const title = `Rank ${rank}, standard ${isStderr ? 'error' : 'output'}`;
    if (!head && !tail) return <></>;
    return (
        <section class={isStderr ? 'stream stderr' : 'stream'} aria-label={title}>
            <h3>{title}</h3>
            <pre>{head}</pre>
            {leftOut > 0 && <p class="note caveat">{formatBytes(leftOut)} left out</p>}
            {tail && <pre>{tail}</pre>}
        </section>
    );
}

function Output(): JSX.Element {
    const { profile, scope } = useView();
    const outputs = profile.data.outputs.filter(
        ({ rank }) => !scope.rank || rank === scope.rank.rank,
    );
    if (outputs.length === 0)
        return (
            <Empty>The profile holds no output{scope.rank && ` of rank ${scope.rank.rank}`}.</Empty>
        );
    return (
        <div class="scroller" tabIndex={0}>
            {outputs.map((output) => (
                <Stream key={`${output.rank} ${output.isStderr}`} output={output} />
            ))}
        </div>
    );
}

function Files(): JSX.Element {
    const { profile, query, matches } = useView();
    const files = profile.data.ioFiles;
    return (
        <Table
            label="Files read and written"
            rows={useMemo(
                () => [...files.keys()].filter((row) => matches(files[row].path)),
                [files, query],
            )}
            empty="The program read and wrote no file."
            columns={[
                numberColumn(
                    'Time',
                    (row) => files[row].seconds,
                    formatSeconds,
                    'Summed over ranks',
                ),
                numberColumn('Read', (row) => files[row].read, formatBytes),
                numberColumn('Written', (row) => files[row].written, formatBytes),
                numberColumn('Ranks', (row) => files[row].ranks, formatCount),
                textColumn('File', (row) => files[row].path, 1, 'code'),
            ]}
        />
    );
}

export function InputOutput(): JSX.Element {
    const { profile, state, update } = useView();
    const showsFiles = state.get('io') === 'files';
    const { detailed, ranks } = profile.data;
    const kept =
        detailed.length < ranks.count ? ` It is kept for ${detailed.length} of the ranks.` : '';
    return (
        <>
            <div class="pane-bar">
                <Choice
                    label="Show"
                    options={[
                        ['', 'Output'],
                        ['files', 'Files'],
                    ]}
                    value={showsFiles ? 'files' : ''}
                    onChange={(io) => update({ io })}
                />
                <span class="muted">
                    {showsFiles
                        ? 'Over the whole run and all ranks.'
                        : `What the whole run printed.${kept}`}
                </span>
            </div>
            {showsFiles ? <Files /> : <Output />}
        </>
    );
}
