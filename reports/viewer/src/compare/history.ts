// Undo and redo, over states that are never changed in place.

export interface History<State> {
    readonly past: readonly State[];
    readonly present: State;
    readonly future: readonly State[];
}

export const MOST_UNDOS = 500;

export function begin<State>(present: State): History<State> {
    return { past: [], present, future: [] };
}

export function record<State>(history: History<State>, present: State): History<State> {
    return { past: [...history.past, history.present].slice(-MOST_UNDOS), present, future: [] };
}

export function undo<State>(history: History<State>): History<State> {
    const { past, present, future } = history;
    if (past.length === 0) return history;
    return {
        past: past.slice(0, -1),
        present: past[past.length - 1],
        future: [present, ...future],
    };
}

export function redo<State>(history: History<State>): History<State> {
    const { past, present, future } = history;
    if (future.length === 0) return history;
    return { past: [...past, present], present: future[0], future: future.slice(1) };
}
