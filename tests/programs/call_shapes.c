/* A leaf with several callers, under direct and mutual recursion. Build it without optimising. */
static volatile long sink;

static void leaf(long rounds)
{
	for (long i = 0; i < rounds; i++)
		sink += i;
}

static void pong(int depth);

static void ping(int depth)
{
	leaf(2000);
	if (depth)
		pong(depth - 1);
}

static void pong(int depth)
{
	for (long i = 0; i < 3000; i++)
		sink += i;
	ping(depth);
}

static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	leaf(5000);
}

int main(void)
{
	for (int i = 0; i < 1500; i++) {
		ping(3);
		descend(2);
	}
	return 0;
}
