// Spends its time in methods, templates and file-local functions, inlined and not.
static volatile unsigned sink;

namespace shapes {
template <typename T> struct Square {
	T side;
	__attribute__((always_inline)) void grow(T by) { sink += side * by; }
};

__attribute__((noinline)) void draw(unsigned count)
{
	Square<unsigned> square{ count };

	for (unsigned i = 0; i < count; i++)
		square.grow(i);
}
} // namespace shapes

namespace {
struct Local {
	__attribute__((always_inline)) static void only_inlined(unsigned i) { sink ^= i; }
};

template <typename T> inline __attribute__((always_inline)) void both_ways(T count)
{
	for (T i = 0; i < count; i++)
		Local::only_inlined(i);
}
} // namespace

static void (*volatile indirect)(unsigned) = both_ways<unsigned>;

int main(int argc, char **)
{
	for (unsigned i = 0; i < 20000; i++) {
		shapes::draw(200 + argc);
		both_ways<unsigned>(200 + argc);
		indirect(200 + argc);
	}
}
