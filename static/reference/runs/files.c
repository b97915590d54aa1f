/* Ways in which files and descriptors fail. */
#include <fcntl.h>
#include <unistd.h>
#include "outcome.h"

int main(void)
{
	char name[5000] = "";
	int fd = open("results.txt", O_WRONLY | O_CREAT, 0644), ends[2];

	/* O_EXCL asks for a new file. */
	show_errno("open",
		open("results.txt", O_WRONLY | O_CREAT | O_EXCL, 0644) < 0);
	/* A folder cannot be written to. */
	show_errno("open", open(".", O_WRONLY) < 0);
	/* A path may have 4,095 bytes. */
	memset(name, 'a', sizeof name - 1);
	show_errno("open", open(name, O_RDONLY) < 0);
	/* A file is not a terminal. */
	show_errno("isatty", !isatty(fd));
	/* A pipe has no position. */
	pipe(ends);
	show_errno("lseek", lseek(ends[0], 0, SEEK_SET) < 0);
	/* Descriptors that are never closed run out. */
	while ((fd = dup(ends[0])) >= 0)
		;
	show_errno("dup", fd < 0);
	return 0;
}
