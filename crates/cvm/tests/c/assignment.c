#include "show.h"

#define UPDATES(x) INT(x = 100); INT(x += 200); INT(x -= 7); INT(x *= 3); INT(x /= 2); INT(x %= 50); \
	INT(x <<= 3); INT(x >>= 1); INT(x |= 0x81); INT(x &= ~2); INT(x ^= -1); INT(x++); INT(++x); INT(x--); INT(--x);
/* The same steps in a register and in memory. */
#define BOTH(Type) { Type local, cell[1]; UPDATES(local) UPDATES(cell[0]) }

static int calls, cells[4];
static volatile short global;

static int *next_cell(void) { return &cells[calls++]; }
static int counted(int value) { calls++; return value; }

int main(void)
{
	BOTH(signed char) BOTH(unsigned char) BOTH(int) BOTH(unsigned long) BOTH(_Bool)
	UPDATES(global)

	*next_cell() += 5; (*next_cell())++; --*next_cell();
	INT(calls); BYTES(cells);

	int i = 7, j;
	unsigned u = 10;
	unsigned char byte = 255;
	double real = 1.5;
	INT(i *= 1.5); INT(i /= -2L); INT(i /= 2u); INT(u -= 11); INT(u /= -1L); INT(++byte); INT(byte -= 1); INT(byte /= -1);
	REAL(real++); REAL(--real); REAL(real += i); REAL(real = i = 2.9); INT(i = byte = j = 0x1ff); INT(j);
	INT(i += j -= 11); INT(j = i++); INT(i = -i);

	calls = 0;
	INT(0 && counted(1)); INT(2 || counted(1)); INT(counted(2) && counted(3)); INT(counted(0) || counted(0));
	INT(counted(0) ? counted(1) : counted(2)); INT(sizeof counted(1)); INT((counted(1), counted(9))); INT(calls);
	i ? (void)counted(0) : (void)0;
	INT(calls);

	i = 1; j = 2;
	i = j + (i ? i : j) * i; INT(i);
	i = i && !j; INT(i);
	j = j > 1 ? j - 1 : j; INT(j);
	cells[j++] = 40; INT(cells[1] + j);
	return 0;
}
