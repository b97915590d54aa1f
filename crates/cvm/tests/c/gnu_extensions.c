#include <stdlib.h>
#include "show.h"

#define LARGER(a, b) ({ typeof(a) a_ = (a); __auto_type b_ = (b); a_ > b_ ? a_ : b_; })
#define TRY(call) ({ int error_ = (call); if (error_ < 0) return error_; error_; })
#define FIND(array, wanted) ({ __label__ done; int at_; \
	for (at_ = 0; array[at_]; at_++) if (array[at_] == wanted) goto done; at_ = -1; done: at_; })

struct pair { int a, b; };
struct packet { int length; char data[0]; };
union number { int whole; double real; };

static int calls;
static int counted(int value) { calls++; return value; }
static int add_both(int a, int b) { int first = TRY(a); return first + TRY(b); }
static __inline__ __attribute__((always_inline, unused)) int same(__const int x __attribute__((unused))) { return x; }
static void __attribute__((noinline, cold)) release(int *value) { INT(*value); }
__extension__ typedef __signed__ long long Wide;

static int cleans_up(int early)
{
	int first __attribute__((cleanup(release))) = 1;
	for (int i = 0; i < 2; i++) {
		__attribute__((cleanup(release))) int inner = 10 + i;
		if (early)
			return first++;
	}
	return 0;
}

__attribute__((constructor)) static void before(void) { TEXT("before main"); }
__attribute__((destructor)) static void after(void) { TEXT("after main"); }

int main(void)
{
	INT(LARGER(counted(3), 2L)); INT(calls); REAL(LARGER(1, 1.5)); INT(add_both(1, 2)); INT(add_both(1, -7));
	INT(FIND("abc", 'c')); INT(FIND("abc", 'x')); INT(({ struct pair p = { 1, 2 }; p; }).b); INT(1 + ({ 2; }) * ({ ; 3; }));
	int total = 0;
	for (int i = 0; i < 9; i++)
		total += ({ if (i == 1) continue; if (i == 4) break; i; });
	({ if (total) total++; });
	INT(total);

	INT(counted(5) ?: 9); INT(counted(0) ?: 9L); INT(calls); TEXT(getenv("NOT_SET") ?: "fallback");

	__typeof__(total) *pointer = &total;
	typeof(int[3]) three;
	typeof(counted(1)) result = 0;
	INT(*pointer + result); INT(sizeof three); INT(calls); INT(__extension__ (Wide)1); INT(same(2));
	INT(sizeof(void)); INT(sizeof(struct packet)); REAL(((union number)2.5).real); TEXT(__PRETTY_FUNCTION__);

	struct packet *packet = calloc(1, sizeof *packet + 4);
	packet->data[3] = 6; INT(packet->data[3]);
	free(packet);

	__asm__ __volatile__("" ::: "memory");
	INT(cleans_up(0)); INT(cleans_up(1));
	return 0;
}
