/* Pipes, eventfds, and waiting for them. */
#include "check.h"
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>

static int ends[2];
static char block[70000];

static void *write_later(void *text)
{
	for (const char *letter = text; *letter; letter++) {
		usleep(5000);
		write(ends[1], letter, 1);
	}
	return NULL;
}

static void pipes(void)
{
	pipe2(ends, O_NONBLOCK);
	READY(ends[0]); READY(ends[1]); CALL(read(ends[0], block, 1)); CALL(write(ends[0], "x", 1));
	CALL(write(ends[1], block, sizeof block)); CALL(write(ends[1], block, 1)); READY(ends[0]); READY(ends[1]);
	close(ends[1]); READY(ends[0]); CALL(read(ends[0], block, sizeof block)); CALL(read(ends[0], block, 1)); READY(ends[0]);
	pipe(ends); close(ends[0]); READY(ends[1]); READY(999); CALL(write(ends[1], "x", 1));

	/* A scan that has to wait in the middle of a number. */
	pthread_t writer;
	int first, second;
	pipe(ends);
	pthread_create(&writer, NULL, write_later, "12 345 rest\n");
	FILE *stream = fdopen(ends[0], "r");
	CALL(fscanf(stream, "%d %d", &first, &second)); CALL(first); CALL(second); TEXT(fgets(block, 64, stream));
	pthread_join(writer, NULL);
}

static void counters(void)
{
	eventfd_t value;
	int fd = eventfd(2, EFD_NONBLOCK), units = eventfd(2, EFD_SEMAPHORE);
	CALL(eventfd_write(fd, 3)); READY(fd); CALL(read(fd, &value, 4)); CALL(eventfd_read(fd, &value)); CALL(value);
	READY(fd); CALL(read(fd, &value, 8)); CALL(eventfd_write(fd, -1)); CALL(eventfd_write(fd, -2)); CALL(eventfd_write(fd, 1));
	CALL(read(units, &value, 8)); CALL(value); READY(units);
}

static void sets(void)
{
	pthread_t writer;
	fd_set readers;
	struct timeval brief = {0, 1000}, ample = {100, 0};
	FD_ZERO(&readers); FD_SET(ends[0], &readers);
	CALL(select(ends[0] + 1, &readers, NULL, NULL, &brief)); CALL(FD_ISSET(ends[0], &readers)); CALL(brief.tv_usec);
	pthread_create(&writer, NULL, write_later, "x"); FD_SET(ends[0], &readers);
	CALL(select(ends[0] + 1, &readers, NULL, NULL, &ample)); CALL(ample.tv_sec > 50 && ample.tv_sec < 100);
	pthread_join(writer, NULL);

	int set = epoll_create1(0);
	struct epoll_event event = {EPOLLIN, {.u64 = 77}}, found[2];
	CALL(epoll_ctl(set, EPOLL_CTL_MOD, ends[0], &event)); CALL(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event));
	CALL(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event)); READY(set);
	CALL(epoll_wait(set, found, 2, 0)); CALL(found[0].events); CALL(found[0].data.u64); CALL(epoll_wait(set, found, 0, 0));
	read(ends[0], block, 1); CALL(epoll_wait(set, found, 2, 1));
	event.events |= EPOLLONESHOT; epoll_ctl(set, EPOLL_CTL_MOD, ends[0], &event);
	pthread_create(&writer, NULL, write_later, "x");
	CALL(epoll_wait(set, found, 2, -1)); CALL(epoll_wait(set, found, 2, 0));
	CALL(epoll_ctl(set, EPOLL_CTL_DEL, ends[0], NULL)); CALL(epoll_ctl(set, EPOLL_CTL_DEL, ends[0], NULL));
}

int main(void)
{
	struct sigaction ignore = {.sa_handler = SIG_IGN};
	sigemptyset(&ignore.sa_mask);
	CALL(sigaction(SIGPIPE, &ignore, NULL)); CALL(signal(SIGPIPE, SIG_IGN)); CALL(signal(SIGKILL, SIG_IGN));
	pipes(); counters(); sets();
}
