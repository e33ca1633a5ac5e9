// Templates, lambdas, virtual calls and exceptions.
#include <algorithm>
#include <ctime>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace work {

struct Task {
	virtual ~Task() = default;
	virtual std::size_t run(unsigned seed) = 0;
};

struct Count : Task {
	std::size_t run(unsigned seed) override
	{
		std::map<std::string, int> counts;
		for (unsigned i = 0; i < 5000; i++)
			counts["key number " + std::to_string(i * seed % 997)]++;
		return counts.size();
	}
};

struct Sort : Task {
	std::size_t run(unsigned seed) override
	{
		std::vector<unsigned> values(20000);
		std::generate(values.begin(), values.end(), [&] { return seed = seed * 69069 + 1; });
		std::sort(values.begin(), values.end(), [](auto a, auto b) { return a > b; });
		return values.front();
	}
};

struct Throw : Task {
	std::size_t run(unsigned seed) override
	{
		std::size_t caught = 0;
		for (int i = 0; i < 100; i++) {
			try {
				caught += std::vector<int>().at(seed);
			} catch (const std::out_of_range &) {
				caught++;
			}
		}
		return caught;
	}
};

} // namespace work

int main()
{
	std::vector<std::unique_ptr<work::Task>> tasks;
	tasks.push_back(std::make_unique<work::Count>());
	tasks.push_back(std::make_unique<work::Sort>());
	tasks.push_back(std::make_unique<work::Throw>());
	for (unsigned seed = 1; std::clock() < CLOCKS_PER_SEC; seed++)
		for (auto &task : tasks)
			seed += task->run(seed) % 7;
}
