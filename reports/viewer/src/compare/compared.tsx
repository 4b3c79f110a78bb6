// The page, when there is a baseline.
import type { JSX } from 'preact';
import { Workspace } from '../workspace';
import { AlignedContext, useNewAligned } from './aligned';
import { AlignmentPoints } from './alignment_view';
import './compare.css';
import type { ComparedPayload } from './comparison';
import { PairedMetric } from './paired_metric';

export function Compared({
    payload,
    onHome,
}: {
    payload: ComparedPayload;
    onHome?: () => void;
}): JSX.Element {
    const aligned = useNewAligned(payload);
    return (
        <AlignedContext.Provider value={aligned}>
            <Workspace
                payload={payload}
                onHome={onHome}
                axis={aligned.axes.current}
                aboveMetrics={<AlignmentPoints />}
                metricRow={PairedMetric}
            />
        </AlignedContext.Provider>
    );
}
