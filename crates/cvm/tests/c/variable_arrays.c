#include <alloca.h>
#include <stdlib.h>
#include <string.h>
#include "show.h"

static int calls;
static int length(int n) { calls++; return n; }

static void fill(int rows, int columns, int grid[rows][columns]);
static int corner(int, int, int[*][*]);

static void fill(int rows, int columns, int grid[rows][columns])
{
	INT(sizeof *grid);
	for (int i = 0; i < rows; i++)
		for (int j = 0; j < columns; j++)
			grid[i][j] = 10 * i + j;
}

static int corner(int rows, int columns, int (*grid)[columns]) { return grid[rows - 1][columns - 1]; }

static int nested(int n)
{
	char mine[n];
	memset(mine, n, sizeof mine);
	return (n > 1 ? nested(n - 1) : 0) + mine[n - 1] * sizeof mine;
}

int main(void)
{
	int n = 3;
	long row[n];
	int grid[n][n + 1];
	typedef short Line[length(n)];
	n = 100;
	Line a, b[2];
	INT(sizeof row); INT(sizeof grid); INT(sizeof grid[0]); INT(sizeof a); INT(sizeof b); INT(sizeof(Line)); INT(calls);
	INT(sizeof(char[length(7)])); INT(calls); INT(sizeof(int[2][n])); INT(_Alignof(Line)); INT(sizeof(typeof(row)));

	fill(3, 4, grid);
	BYTES(grid); INT(corner(3, 4, grid)); INT(nested(5));

	int width = 4, (*cursor)[width] = grid;
	INT((*++cursor)[2]); INT(cursor[1][1]); INT(cursor - grid); INT((char *)(cursor + 1) - (char *)cursor);
	INT(((int (*)[width / 2])grid)[3][1]);

	double (*matrix)[n] = malloc(2 * sizeof *matrix);
	matrix[1][99] = 1.5; REAL(((double *)matrix)[199]);
	free(matrix);

	/* Without release at the end of each round, these would overflow the stack. */
	int total = 0;
	for (int i = 0; i < 300; i++) {
		char buffer[100000 + i];
		buffer[i] = 1;
		if (i % 2)
			continue;
		total += buffer[i];
	}
again:
	{
		char buffer[100000 + total];
		buffer[0] = 1;
		if ((total += buffer[0]) < 400)
			goto again;
	}
	INT(total);

	char *blocks[3];
	for (int i = 0; i < 3; i++)
		*(blocks[i] = alloca(i + 1)) = i;
	INT(*blocks[0] + *blocks[1] * 10 + *blocks[2] * 100);

	int across = 3, two_rows[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
	INT((int (*)[across]){ two_rows }[1][1]);
	INT(sizeof *(int (*)[across]){ two_rows }); INT(sizeof *(int (*)[across])two_rows);
	typeof((int (*)[across]){ 0 }) like_literal = two_rows;
	typeof((int (*)[across])0) like_cast = two_rows;
	INT(sizeof *like_literal); INT(like_cast[1][2]);
	return 0;
}
