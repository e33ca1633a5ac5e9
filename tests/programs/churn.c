/* Starts short-lived threads until standard input ends. */
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
	LIFE_US = 20000,
	PAUSE_US = 200,
};

static void *live(void *unused)
{
	usleep(LIFE_US);
	return unused;
}

int main(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };

	for (pthread_t thread; poll(&input, 1, 0) == 0; usleep(PAUSE_US))
		if (pthread_create(&thread, NULL, live, NULL) == 0)
			pthread_detach(thread);
	return 0;
}
