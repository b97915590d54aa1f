#define _GNU_SOURCE
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include "show.h"

#define SIGN(e) INT(((e) > 0) - ((e) < 0))
#define FOUND(e) INT((e) ? (char *)(e) - text : -1)

static void copies(void)
{
	char b[12];
	memset(b, '-', sizeof b);
	strncpy(b, "ab", 5);
	BYTES(b);
	strncpy(b, "abcdefgh", 7);
	BYTES(b);
	TEXT(strncat(strcat(strcpy(b, "a"), "bc"), "defgh", 2));
	INT(stpcpy(b, "xyz") - b);
	INT(stpncpy(b, "xy", 4) - b);
	INT((char *)mempcpy(b, "0123456789", 11) - b);
	TEXT(memmove(b + 2, b, 5));
	TEXT(memmove(b, b + 3, 5));
	INT((char *)memccpy(b, "k:v", ':', 3) - b);
	INT(memccpy(b, "kv", ':', 2) == NULL);
	bcopy("zz", b + 4, 2);
	bzero(b + 7, 2);
	BYTES(b);
	char *whole = strdup("queue pair"), *part = strndup(whole, 5);
	printf("%s|%s|%s|%s\n", whole, part, strdupa(part), strndupa(whole, 2));
	free(whole);
	free(part);
}

static void searches(void)
{
	char text[300] = "one two\xe9 One two", high[] = "\xff";
	INT(strlen(text)); INT(strnlen(text, 3)); INT(strnlen(text, 1000));
	FOUND(strchr(text, 't')); FOUND(strchr(text, 0)); FOUND(strchr(text, '?')); FOUND(strchr(text, '\xe9'));
	FOUND(strrchr(text, 't')); FOUND(strrchr(text, 0)); FOUND(strrchr(text, '?')); FOUND(strchrnul(text, '?'));
	FOUND(memchr(text, 'w', 5)); FOUND(memchr(text, 'w', 6)); FOUND(memrchr(text, 'o', 9));
	FOUND(strstr(text, "One")); FOUND(strstr(text, "")); FOUND(strstr(text, "twos"));
	FOUND(strcasestr(text + 1, "ONE")); FOUND(memmem(text, 20, "o\0", 2)); FOUND(strpbrk(text, "wt"));
	FOUND(strpbrk(text, "?")); INT(strspn(text, "eno ")); INT(strcspn(text, "w")); INT(strcspn(text, ""));
	SIGN(strcmp(text, "one")); SIGN(strcmp(high, "a")); SIGN(strcmp(text, text)); SIGN(strncmp(text, "onf", 2));
	SIGN(strncmp(text, "onf", 3)); SIGN(strcasecmp(text + 9, "ONE TWO")); SIGN(strncasecmp(text, "ONX", 3));
	SIGN(memcmp(text, high, 1)); SIGN(memcmp(text, high, 0));
	memset(text, 'a', 290);
	strcpy(text + 290, "b");
	FOUND(strstr(text, "aab"));

	size_t size = 1 << 20;
	char *left = calloc(size, 1), *right = calloc(size, 1);
	right[size - 7] = 1;
	SIGN(memcmp(left, right, size));
	INT((char *)memchr(right, 1, size) - right);
}

static void tokens(void)
{
	char a[] = ",,a,b;;c,", b[] = "x y  z", c[] = "k=,v,", *rest;
	for (char *token = strtok(a, ",;"); token; token = strtok(NULL, ",;"))
		TEXT(token);
	INT(strtok(NULL, ",") == NULL);
	for (char *token = strtok_r(b, " ", &rest); token; token = strtok_r(NULL, " ", &rest))
		TEXT(token);
	rest = c;
	for (char *token; (token = strsep(&rest, "=,"));)
		TEXT(token);
}

int main(void)
{
	copies();
	searches();
	tokens();
	for (int error = -1; error < 136; error++)
		puts(strerror(error));
	char message[64];
	TEXT(strerror_r(12, message, sizeof message));
	for (int c = -1; c < 256; c++)
		printf("%d %d %d %d %d %d %d %d %d %d %d %d %d %d\n", isalnum(c), isalpha(c), isblank(c), iscntrl(c),
		       !!isdigit(c), isgraph(c), islower(c), isprint(c), ispunct(c), isspace(c), isupper(c), isxdigit(c),
		       tolower(c), toupper(c));
}
