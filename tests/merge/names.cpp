// Spends its time in C++ functions whose names are known.
#include <ctime>

static volatile double sink = 3;

namespace physics
{
namespace
{
inline __attribute__((always_inline)) void spin()
{
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink = 7 / (1 + sink);
}
} // namespace

struct Pair {
    void compute(int, int);
};

__attribute__((noinline)) void Pair::compute(int, int)
{
    spin();
}
} // namespace physics

template <class Left, class Right> struct Branch {
};

template <int Depth> struct Tree {
    using type = Branch<typename Tree<Depth - 1>::type, typename Tree<Depth - 1>::type>;
};

template <> struct Tree<0> {
    using type = double;
};

// With Tree<10>, its name runs to well over 10 kB.
template <class Type> __attribute__((noinline)) void visit()
{
    physics::spin();
}

template <int... Numbers> struct Row {
};

template <int Count, int... Numbers> struct Counter : Counter<Count - 1, Count, Numbers...> {
};

template <int... Numbers> struct Counter<0, Numbers...> {
    using type = Row<Numbers...>;
};

int main(int argc, char **)
{
    physics::Pair().compute(argc, argc);
    visit<Tree<10>::type>();
    visit<Counter<300>::type>(); // even its mangled name is too long for the demangler
    return sink < 0;
}
