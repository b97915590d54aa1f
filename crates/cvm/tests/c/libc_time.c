#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include "show.h"

int main(void)
{
	static const time_t moments[] = { 0, -1, 951782400, 1709251199, 1735689599, 4107542400, -2208988800 };
	char text[160];
	setenv("TZ", "UTC", 1);
	for (int i = 0; i < 7; i++) {
		struct tm date;
		localtime_r(&moments[i], &date);
		size_t length = strftime(text, sizeof text, "%F %T|%a %A %b %B|%j %u %w %y %e|%r|%D %R %z %Z %%", &date);
		printf("%zu %s %s", length, text, ctime(&moments[i]));
		date.tm_mon += 13;
		date.tm_mday -= 70;
		printf("%ld ", mktime(&date));
		printf("%d %d %s", date.tm_yday, gmtime(&moments[i])->tm_wday, asctime(&date));
		INT(strftime(text, 4, "%Y", &date));
	}

	struct timespec before, after, pause = { 0, 2000000 }, invalid = { 0, 1000000000 };
	struct timeval start, end, elapsed;
	gettimeofday(&start, NULL);
	clock_gettime(CLOCK_MONOTONIC, &before);
	INT(nanosleep(&pause, NULL)); INT(usleep(1000)); INT(sleep(0));
	clock_gettime(CLOCK_MONOTONIC, &after);
	gettimeofday(&end, NULL);
	timersub(&end, &start, &elapsed);
	INT((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 3000000);
	INT(elapsed.tv_sec > 0 || elapsed.tv_usec >= 3000); INT(timercmp(&start, &end, <));
	INT(nanosleep(&invalid, NULL)); INT(errno); INT(clock_gettime(99, &after));
	INT(time(NULL) > 1000000000); REAL(difftime(5, 7));
}
