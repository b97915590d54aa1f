#include <stdio.h>
#include <stdlib.h>

struct point { int x, y; };
struct node { struct node *left, *right; unsigned key; struct point at; };

static void insert(struct node **link, unsigned key)
{
    while (*link)
        link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = malloc(sizeof **link);
    **link = (struct node){ .key = key, .at = { key & 255, key >> 24 } };
}

static void shift(struct point *point, const struct point *by)
{
    point->x = (point->x + by->x) & 1023;
    point->y = (point->y + by->y) & 1023;
}

static long walk(struct node *node, const struct point *by)
{
    long sum = 0;

    for (; node; node = node->right) {
        struct point before = node->at;

        shift(&node->at, by);
        sum += before.x - node->at.y + walk(node->left, by);
    }
    return sum;
}

int main(void)
{
    struct node *root = NULL;
    unsigned key = 1;
    long sum = 0;

    for (int i = 0; i < 2000; i++)
        insert(&root, key = key * 1664525 + 1013904223);
    for (int round = 0; round < 2000; round++)
        sum += walk(root, &(struct point){ round, 3 });
    printf("%ld\n", sum);
}
