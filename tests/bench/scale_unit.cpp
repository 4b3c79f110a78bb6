// One unit of a program with much debug information. The program links many copies, and each
// computes for a few samples as it starts, so that the merge has to look into every one.
#include <map>
#include <regex>
#include <string>

#include "tests/programs/work.h"

namespace
{

struct Unit {
    Unit()
    {
        std::map<std::string, int> counts;
        std::regex word("[a-z]+[0-9]*");
        for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.008;
             seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
            for (int i = 0; i < 20000; i++)
                __asm__ volatile("");
            counts["word" + std::to_string(counts.size())] += std::regex_match("word1", word);
        }
    }
} unit;

} // namespace
