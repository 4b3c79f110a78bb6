import type { JSX } from 'preact';
import { Compared } from './compare/compared';
import { isCompared } from './compare/comparison';
import type { Payload } from './payload';
import { Workspace } from './workspace';

export interface ViewerProps {
    payload: Payload;
    onHome?: () => void;
}

export function Viewer({ payload, onHome }: ViewerProps): JSX.Element {
    if (isCompared(payload))
        return (
            <Compared
                key={`${payload.baseline.path}\n${payload.current.path}`}
                payload={payload}
                onHome={onHome}
            />
        );
    return <Workspace key={payload.current.path} payload={payload} onHome={onHome} />;
}
