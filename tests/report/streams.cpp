// Writes 30,000 lines of 7 bytes and a block of 100,000 through C++ streams, and reads them back.
#include <fstream>
#include <iomanip>
#include <string>

int main()
{
    {
        std::ofstream out("streams.dat");
        for (int i = 0; i < 30000; i++)
            out << std::setw(6) << i << '\n';
        out << std::string(100000, 'x');
    }
    std::ifstream in("streams.dat");
    int lines = 0;
    for (std::string line; std::getline(in, line);)
        lines++;
    return lines != 30001;
}
