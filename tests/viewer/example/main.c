/* The sources of the profile that generate.c writes. Its table names these lines by number. */
void solve(int step);
void relax(void);
void exchange(void);
void save(const char *name);

static double field[1000];

static void assemble(void)
{
    for (int i = 0; i < 1000; i++)
        field[i] = 0.5 * i; /* </script><img src=x onerror=alert(1)> */
}

int main(void)
{
    for (int step = 0; step < 20; step++) {
        assemble();
        exchange();
    }
    for (int step = 0; step < 15; step++) {
        solve(step);
        relax();
        exchange();
    }
    save("field.dat");
    return 0;
}
