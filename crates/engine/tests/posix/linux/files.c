/* Files, by descriptor and by stream, and mappings. */
#include "check.h"
#include <libgen.h>
#include <sys/mman.h>
#include <sys/stat.h>

static char buffer[64];

static void descriptors(void)
{
	struct stat facts;
	CALL(open("absent", O_RDONLY)); CALL(open("", O_RDONLY)); CALL(open(".", O_WRONLY)); CALL(access("absent", F_OK));
	int fd = open("a", O_WRONLY | O_CREAT | O_EXCL, 0644), copy = dup(fd);
	CALL(open("./a", O_WRONLY | O_CREAT | O_EXCL, 0644)); CALL(read(fd, buffer, 1)); CALL(fcntl(fd, F_GETFL));
	CALL(write(fd, "hello", 5)); CALL(write(copy, " world", 6)); CALL(lseek(fd, 0, SEEK_CUR)); CALL(lseek(fd, -99, SEEK_END));
	CALL(lseek(fd, 40000, SEEK_SET)); CALL(write(fd, "!", 1)); CALL(pwrite(fd, "across", 6, 16381));
	CALL(fstat(fd, &facts)); CALL(facts.st_size); CALL(S_ISREG(facts.st_mode));
	CALL(close(fd)); CALL(close(fd)); CALL(open("a", O_RDONLY) == fd); CALL(write(fd, "x", 1));
	CALL(pread(fd, buffer, 8, 16381)); TEXT(buffer); CALL(ftruncate(copy, 8)); CALL(read(fd, buffer, 64)); TEXT(buffer);
	CALL(rename("a", "b")); CALL(stat("a", &facts)); CALL(stat("b", &facts)); CALL(facts.st_size);
	char *mapped = mmap(NULL, 8, PROT_READ, MAP_PRIVATE, fd, 0);
	TEXT(mapped); CALL(munmap(mapped, 8));
	CALL(unlink("b")); CALL(unlink("b")); CALL(pread(fd, buffer, 64, 0));
	CALL(stat(".", &facts)); CALL(S_ISDIR(facts.st_mode));
	CALL(fcntl(fd, F_GETFD)); CALL(fcntl(fd, F_SETFD, FD_CLOEXEC)); CALL(fcntl(fd, F_GETFD)); CALL(fcntl(fd, F_DUPFD, 100));
	CALL(read(open("/dev/null", O_RDWR), buffer, 9)); CALL(read(open("/dev/urandom", O_RDONLY), buffer + 20, 9));
}

static void streams(void)
{
	int number;
	char *line = NULL;
	size_t size = 0;
	CALL(fopen("absent", "r")); CALL(errno); CALL(fopen("c", "q"));
	FILE *file = fopen("c", "w");
	CALL(fprintf(file, "%d apples\nsecond\n", 12)); CALL(fgetc(file)); CALL(ferror(file)); CALL(fclose(file));
	CALL(fopen("c", "wx"));
	file = fopen("c", "a"); fputs("third", file); CALL(ftell(file)); fclose(file);
	file = fopen("c", "r+");
	CALL(fscanf(file, "%d %s", &number, buffer)); CALL(number); TEXT(buffer); CALL(ftell(file));
	CALL(fseek(file, 1, SEEK_CUR)); CALL(fputc('S', file)); fflush(file); CALL(getline(&line, &size, file)); TEXT(line);
	TEXT(fgets(buffer, sizeof buffer, file)); CALL(feof(file)); CALL(fgets(buffer, sizeof buffer, file));
	rewind(file); CALL(feof(file)); CALL(fread(buffer, 4, 16, file)); CALL(fseek(file, 0, SEEK_END)); CALL(ftell(file));
	file = freopen("c", "r", file);
	CALL(fputs("no", file)); CALL(ungetc('>', file)); TEXT(fgets(buffer, 6, file)); fclose(file);

	fflush(stdout);
	int terminal = dup(1), log = open("log", O_RDWR | O_CREAT | O_TRUNC, 0600);
	dup2(log, 1); puts("diverted"); fflush(stdout); dup2(terminal, 1);
	file = fdopen(log, "r"); rewind(file); TEXT(fgets(buffer, sizeof buffer, file));
}

int main(void)
{
	descriptors(); streams();
	char *pages = mmap(NULL, 5000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CALL((long)pages % 4096); CALL(pages[8191]++); CALL(munmap(pages + 1, 1)); CALL(munmap(pages, 5000));
	CALL(mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); CALL(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, 999, 0));
	const char *paths[] = {"", "/", "a", "a/", "/a", "a/b", "/a//b//", "../a.c"};
	for (int i = 0; i < 8; i++) {
		TEXT(basename(strdupa(paths[i]))); TEXT(dirname(strdupa(paths[i])));
	}
}
