/* Prints how a call ended. Step goes over this file. */
#ifndef OUTCOME_H
#define OUTCOME_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* For calls that return 0 or an errno, as most verbs do. */
static inline void show_result(const char *call, int result)
{
	if (result)
		printf("%s: errno %d (%s)\n", call, result, strerror(result));
	else
		printf("%s: ok\n", call);
}

/* For calls that return -1 or NULL, and leave the reason in errno. */
static inline void show_errno(const char *call, int has_failed)
{
	show_result(call, has_failed ? errno : 0);
}

#endif
