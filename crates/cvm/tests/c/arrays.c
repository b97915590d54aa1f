#include "show.h"

enum { ROWS = 3 };
typedef short Row[4];

extern int later[];
int tentative[];
static char big[1 << 20];

static int total(int rows, Row grid[]) { return rows ? grid[0][0] + total(rows - 1, grid + 1) : 0; }
static int decayed(int array[10]) { return sizeof array; }
static int first(const int array[static const 1]) { return *array; }
static Row *second_row(Row *grid) { return grid + 1; }

int main(void)
{
	Row grid[ROWS];
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < 4; j++)
			grid[i][j] = 10 * i + j;
	BYTES(grid); INT(sizeof grid); INT(sizeof grid[0]); INT(sizeof **grid); INT(sizeof &grid); INT(sizeof(grid + 0));
	INT(*(*(grid + 2) + 1)); INT(1[grid][3]); INT(&grid[2][1] - &grid[0][0]); INT(&grid[2] - grid);
	INT(total(ROWS, grid)); INT((*second_row(grid))[2]); INT(sizeof(0, grid)); INT((void *)&grid == *grid);

	char cube[2][3][4] = { [1][2][3] = 9 }, (*plane)[3][4] = cube, *pointers[3], name[sizeof "mlx5_0" + 1];
	INT(plane[1][2][3]); INT(sizeof *plane); INT(sizeof pointers); INT(sizeof name); INT((++plane)[0][2][3]);
	INT(decayed(later)); INT(first(later)); INT(later[2]); INT(tentative[0]);
	LAYOUT(int[0]); LAYOUT(long[2][3]); LAYOUT(int (*[5])[7]); LAYOUT(char[ROWS > 2 ? 1 << 4 : 1]); LAYOUT(char[(int)2.9]);

	big[sizeof big - 1] = 3;
	INT(big[0] + big[500000] + big[sizeof big - 1]);

	unsigned char composite[200] = { 0 }, index = 199;
	int primes = 0;
	for (int n = 2; n < 200; n++) {
		primes += !composite[n];
		for (int multiple = 2 * n; multiple < 200; multiple += n)
			composite[multiple] = 1;
	}
	INT(primes); INT(composite[index]);
	return 0;
}

int later[] = { 4, 5, 6 };
