/* Posts, polls and changes of state on two connected QPs. */
#include <stdio.h>
#include <stdlib.h>

static int draw(void)
{
    int byte = getchar();
    if (byte == EOF)
        exit(0);
    return byte;
}

#define DRAW draw()
#define FIRST 0
#define SEEDS 1
#include "wild.c"
