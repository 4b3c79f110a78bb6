// The tree of stacks, one row for each line of each call path.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { baseName } from '../format';
import { IO, MPI } from '../model/activity';
import { type Column, positionColumn, shareColumn, sparklineColumn, Table } from '../ui/table';
import { useView, type View } from '../view';
import { NOTHING_SAMPLED } from './flat';

const INDENT_PIXELS = 12;

/** The heaviest path opens by itself as far as it keeps this share of the selection. */
const OPEN_SHARE_MIN = 0.02;

/** For each node, whether it or something that it calls matches the search. */
function leadsToMatch({ profile, breakdown, matches }: View): Float64Array {
    const names = profile.func.name.map(matches);
    const files = profile.data.files.map(({ path }) => matches(baseName(path)));
    const { function: func, file } = profile.node;
    return profile.tree.accumulate(
        breakdown.total.map((seconds, node) =>
            seconds > 0 && (names[func[node]] || files[file[node]]) ? 1 : 0,
        ),
    );
}

/** The callees that ran: the lines of the heaviest function, heaviest first, then the next's. */
function calleesOf({ profile, breakdown: { total } }: View, parent: number): Int32Array {
    const { function: func } = profile.node;
    const callees = profile.tree.children(parent).filter((node) => total[node] > 0);
    const byFunction = new Map<number, number>();
    for (const node of callees)
        byFunction.set(func[node], (byFunction.get(func[node]) ?? 0) + total[node]);
    const weight = (node: number): number => byFunction.get(func[node])!;
    return callees.sort(
        (a, b) => weight(b) - weight(a) || func[a] - func[b] || total[b] - total[a] || a - b,
    );
}

export function Stacks(): JSX.Element {
    const view = useView();
    const { profile, scope, breakdown, query, node: chosen, showNode } = view;
    const { tree } = profile;
    const { total } = breakdown;
    const [toggled, setToggled] = useState(new Map<number, boolean>());

    const callersOf = (node: number): number[] => {
        const callers = [];
        while ((node = tree.parent[node] ?? -1) >= 0) callers.push(node);
        return callers;
    };
    const found = useMemo(() => (query ? leadsToMatch(view) : undefined), [breakdown, query]);
    const { rows, opened } = useMemo(() => {
        const onPath = new Set(callersOf(chosen));
        const hot = new Set<number>();
        for (let node = -1; ; hot.add(node)) {
            node = calleesOf(view, node)[0] ?? -1;
            if (node < 0 || breakdown.share(total[node]) < OPEN_SHARE_MIN) break;
        }

        const rows: number[] = [];
        const opened = new Set<number>();
        const waiting: number[] = [];
        const push = (parent: number, onlyFound: boolean): void => {
            for (const callee of calleesOf(view, parent).reverse())
                if (!onlyFound || found![callee] > 0) waiting.push(callee);
        };
        for (push(-1, Boolean(found)); waiting.length > 0;) {
            const node = waiting.pop()!;
            const hasFound = Boolean(
                found && tree.children(node).some((child) => found[child] > 0),
            );
            rows.push(node);
            if (!onPath.has(node) && !(toggled.get(node) ?? (found ? hasFound : hot.has(node))))
                continue;
            opened.add(node);
            push(node, hasFound);
        }
        return { rows, opened };
    }, [breakdown, toggled, found, chosen]);

    const hasCallees = (node: number): boolean =>
        tree.children(node).some((child) => total[child] > 0);
    const setOpen = (nodes: number[], isOpen: boolean): void =>
        setToggled(new Map([...toggled, ...nodes.map((node) => [node, isOpen] as const)]));
    const choose = (node: number): void => {
        setOpen(callersOf(chosen), true);
        showNode(node);
    };
    const toggle = (node: number): void => {
        setOpen([node], !opened.has(node));
        showNode(node);
    };
    const onKey = (key: string): boolean => {
        if (!rows.includes(chosen) || !['ArrowLeft', 'ArrowRight', 'Enter'].includes(key))
            return false;
        const isOpen = opened.has(chosen) && hasCallees(chosen);
        if (key === 'ArrowRight' && isOpen) choose(rows[rows.indexOf(chosen) + 1]);
        else if (key === 'ArrowLeft' && !isOpen)
            choose(tree.parent[chosen] < 0 ? chosen : tree.parent[chosen]);
        else toggle(chosen);
        return true;
    };

    const name = (node: number): JSX.Element => (
        <span
            title={profile.nameOf(node)}
            style={{ paddingLeft: tree.depth[node] * INDENT_PIXELS }}
        >
            <i
                class="twisty"
                onClick={(event) => (event.stopPropagation(), toggle(node))}
                onDblClick={(event) => event.stopPropagation()}
            />
            <span class={query && view.matches(profile.nameOf(node)) ? 'match' : undefined}>
                {profile.nameOf(node)}
            </span>
            {profile.inlined()[node] > 0 && <span class="tag">inlined</span>}
        </span>
    );
    const part = (title: string, names: RegExp): Column[] =>
        profile.activities.some(
            (activity, i) =>
                names.test(activity) && breakdown.share(breakdown.byActivity[i]) >= 0.0005,
        )
            ? [
                  shareColumn(
                      title,
                      breakdown,
                      breakdown.within(names).total,
                      `The part of the total that is ${title}`,
                  ),
              ]
            : [];
    const deepest = rows.reduce((most, node) => Math.max(most, tree.depth[node]), 0);
    const hasSources = profile.data.files.some(({ text }) => text);
    const columns: Column[] = [
        shareColumn('Total', breakdown, total, 'With the functions that the line calls'),
        sparklineColumn((node) => scope.nodeTimeline(node)),
        shareColumn('Self', breakdown, breakdown.self),
        ...part('MPI', MPI),
        ...part('I/O', IO),
        {
            title: 'Function',
            width: 200 + deepest * INDENT_PIXELS,
            grows: 4,
            class: 'code',
            cell: name,
        },
        ...(hasSources
            ? [
                  {
                      title: 'Source',
                      width: 120,
                      grows: 4,
                      class: 'code muted',
                      cell: (node: number) => profile.sourceAt(profile.placeOf(node)),
                  },
              ]
            : []),
        positionColumn((node) => profile.positionOf(node)),
    ];
    return (
        <Table
            label="Stacks"
            rows={rows}
            columns={columns.map((column) => ({ ...column, sortBy: undefined }))}
            empty={NOTHING_SAMPLED}
            chosen={chosen}
            onChoose={choose}
            onOpen={toggle}
            onKey={onKey}
            branch={(node) => ({
                level: tree.depth[node] + 1,
                isOpen: hasCallees(node) ? opened.has(node) : undefined,
            })}
        />
    );
}
