/* getopt and its long forms, with their complaints. */
#include "check.h"
#include <err.h>
#include <getopt.h>

static int flag;
static const struct option longs[] = {
	{"port", required_argument, NULL, 'p'}, {"poll", no_argument, NULL, 'P'}, {"size", optional_argument, NULL, 's'},
	{"sizes", no_argument, &flag, 5}, {"colour", 0, NULL, 'c'}, {"color", 0, NULL, 'c'}, {0},
};

static void parse(int form, const char *letters, const char *line)
{
	char *argv[20] = {"tool"};
	int argc = 1, option, index;
	for (char *word = strtok(strdup(line), " "); word; word = strtok(NULL, " "))
		argv[argc++] = word;
	printf("-- %d %s: %s\n", form, letters, line);
	optind = flag = 0;
	do {
		index = -1;
		option = form == 0 ? getopt(argc, argv, letters) : (form == 1 ? getopt_long : getopt_long_only)(argc, argv, letters, longs, &index);
		printf("%d %s at %d, index %d, flag %d, culprit %d\n", option, optarg ?: "-", optind, index, flag, option == '?' || option == ':' ? optopt : 0);
	} while (option != -1);
	for (int i = 1; i < argc; i++)
		printf("%s%s", argv[i], i + 1 < argc ? " " : "\n");
}

int main(void)
{
	const char *letters[] = {"abp:s::", "+abp:", "-abp:", ":ap:"};
	const char *lines[] = {
		"", "host -a other -p 1 last -b", "-abp7 -s -s9 - x", "x -a -- -b y", "-- x", "-z -az -: x -p",
		"--port 1 x --port=2 --por 3 --po --poll=1 --nothing=4", "--size --size=8 --sizes --siz --col x --port", "-port 1 -pol -ab -p 2 -q",
	};
	setvbuf(stdout, NULL, _IONBF, 0);
	dup2(1, 2);
	CALL(optind); CALL(opterr); CALL(optopt);
	for (int form = 0; form < 3; form++)
		for (int i = 0; i < 4; i++)
			for (int j = 0; j < 9; j++)
				parse(form, letters[i], lines[j]);
	opterr = 0;
	parse(0, "a", "-z");
	errno = ENOENT;
	warn("warn %d", 1); warnx("warnx"); errx(0, "last");
}
