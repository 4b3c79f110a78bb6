template <typename Real> struct Solver {
    Real *values;
    int *next;

    Real solve(int depth)
    {
        if (depth > 0)
            return solve(depth - 1);
        return values[next[depth]];
    }
};
