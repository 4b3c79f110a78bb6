import type { JSX } from 'preact';
import type { Payload } from './payload';
import { Workspace } from './workspace';

export interface ViewerProps {
    payload: Payload;
    onHome?: () => void;
}

export function Viewer({ payload, onHome }: ViewerProps): JSX.Element {
    return <Workspace key={payload.current.path} payload={payload} onHome={onHome} />;
}
