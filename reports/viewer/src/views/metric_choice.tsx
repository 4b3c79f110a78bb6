// Choosing among the metrics that are known of every rank.
import type { JSX } from 'preact';
import { byGroup } from '../metrics/menu';
import type { Metric, Parts } from '../model/metrics';
import { isOfEveryRank } from '../model/ranks';
import { useView, type View } from '../view';

export function chosenMetric({ metrics, state, profile }: View): Metric & { parts: Parts } {
    const named = (name: string | null): (Metric & { parts: Parts }) | undefined =>
        metrics.filter(isOfEveryRank).find(({ key }) => key === name);
    return (
        named(state.get('across')) ?? named(profile.run.mpiLibrary ? 'time_mpi' : 'time_computing')!
    );
}

/** Why the profile lacks it, as a sentence. */
export function whyAbsent({ profile }: View, { parts }: { parts: Parts }): string | undefined {
    const because = parts.table === 'metric' && profile.data.metrics[parts.indexes[0]].absent;
    return because ? `Not measured, because ${because}.` : undefined;
}

export function MetricChoice(): JSX.Element {
    const view = useView();
    return (
        <select
            aria-label="Metric"
            value={chosenMetric(view).key}
            onChange={(event) => view.update({ across: event.currentTarget.value })}
        >
            {byGroup(view.metrics.filter(isOfEveryRank)).map(([group, metrics]) => (
                <optgroup key={group} label={group}>
                    {metrics.map(({ key, title }) => (
                        <option key={key} value={key}>
                            {title}
                        </option>
                    ))}
                </optgroup>
            ))}
        </select>
    );
}
