// Spends half a second of CPU time in templates, virtual calls, streams and exceptions.
#include <algorithm>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Task {
    virtual ~Task() = default;
    virtual size_t run(int size) = 0;
};

struct Sorter : Task {
    size_t run(int size) override
    {
        std::vector<std::string> words;
        for (int i = 0; i < size; i++) {
            std::ostringstream stream;
            stream << i * 7919 % 101 << " is a rather long word";
            words.push_back(stream.str());
        }
        std::stable_sort(words.begin(), words.end());
        return words.front().size();
    }
};

struct Thrower : Task {
    size_t run(int size) override
    {
        std::map<int, std::string> names;
        std::function<size_t(int)> descend = [&](int depth) -> size_t {
            std::string name(40, 'x');
            names[depth * 31 % 17] = name;
            if (!depth)
                throw std::runtime_error(name);
            return descend(depth - 1) + name.size();
        };
        try {
            return descend(size / 16);
        } catch (const std::exception &) {
            return names.size();
        }
    }
};

int main()
{
    std::unique_ptr<Task> tasks[] = {std::make_unique<Sorter>(), std::make_unique<Thrower>()};
    size_t total = 0;
    while (std::clock() < CLOCKS_PER_SEC / 2)
        for (auto &task : tasks)
            total += task->run(100);
    return total == 0;
}
