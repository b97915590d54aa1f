#include "show.h"

static int unwinds(int failing_step)
{
	int undone = 0;
	if (failing_step == 1) goto out;
	if (failing_step == 2) goto undo_first;
	int late = 5;
	if (failing_step == 3) goto undo_second;
	return late;
undo_second:
	undone += 20;
undo_first:
	undone += 100;
out:
	return -undone;
}

static int interpret(const char *code)
{
	static void *const table[] = { &&add, &&twice, &&stop };
	int value = 0;
	goto *table[*code++ - '0'];
add:
	value++;
	goto *table[*code++ - '0'];
twice:
	value *= 2;
	goto *table[*code++ - '0'];
stop:
	return value;
}

int main(void)
{
	for (int step = 0; step < 4; step++)
		INT(unwinds(step));
	INT(interpret("001012"));

	int i, j;
	for (i = 0; i < 9; i++)
		for (j = 0; j < 9; j++) {
			int cell[1] = { i * j };
			if (*cell == 12)
				goto found;
		}
found:
	INT(i * 10 + j);

	goto middle;
	while (i < 5) {
		int scratch[2];
		j += 100;
middle:
		scratch[0] = i++;
		j += scratch[0];
	}
	INT(j);

	int kept[1] = { 0 };
i:
	;
	int again[2] = { kept[0] };
	if (++kept[0] + again[1]++ < 3)
		goto i;
	INT(again[0]);

	if (0) {
unreached:
		TEXT("inside if (0)");
		goto end;
	}
	goto unreached;
end:
	return 0;
}
