#include "../show.h"
#include "detail/once.h"
#include "./detail/../detail/once.h"
#include "stdint.h"

#define QUOTE(name) #name
#define HEADER(name) QUOTE(detail/name.h)
#define SYSTEM_HEADER <string.h>
#include SYSTEM_HEADER

enum colour {
#define COLOUR(name, code) name = code,
#include HEADER(colours)
};

static const char *const names[] = {
#define COLOUR(name, code) [code] = #name,
#include "detail/colours.h"
};

#define NDEBUG
#include <assert.h>
static void unchecked(int *count) { assert(++*count < 0); }
#undef NDEBUG
#include <assert.h>
static void checked(int *count) { assert(++*count > 0); }

int main(void)
{
	int count = 0;
	unchecked(&count); checked(&count); INT(count);
	INT(defined_once); INT(neighbour_level); INT(GREEN); TEXT(names[RED]); INT(strlen(names[GREEN])); INT((uint8_t)-1);
	TEXT(neighbour_file); TEXT(WHERE); TEXT(base_file);
	return 0;
}
