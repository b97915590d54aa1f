#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#include "show.h"

struct before { char c; long l; } __attribute__((packed));
struct __attribute((__packed__)) after { char c; int i; short s; };
struct one_member { char c; int i __attribute__((packed)); short s; };
struct holds_packed { char c; struct after inner; int i; };
struct __attribute__((packed)) holds_plain { char c; struct { char a; int b; } inner; };
struct raised { char c; int i __attribute__((aligned(16))); };
struct line { char c; } __attribute__((aligned(64)));
struct both { char c; long l; } __attribute__((packed, aligned(4)));
struct standard { char c; alignas(8) char d; _Alignas(int) char e; };
struct __attribute__((packed)) realigned { char c; int i __attribute__((aligned(2))); };
typedef struct { char c; int i; } __attribute__((packed)) PackedType;
typedef uint64_t __attribute__((aligned(4))) Loose;
typedef int Strict __attribute__((aligned(32)));
enum __attribute__((packed)) small { SMALL = 200 };

#pragma pack(push, 2)
struct by_two { char c; long l; char d; };
#pragma pack(push, 1)
struct by_one { char c; long l; int bits : 9; };
#pragma pack(pop)
struct by_two_again { char c; struct line line; };
#pragma pack(pop)
struct natural { char c; long l; };
_Pragma("pack(4)") struct by_four { char c; double d; }; _Pragma("pack()")

static char page[10] __attribute__((aligned(4096)));

int main(void)
{
	LAYOUT(_Bool); LAYOUT(short); LAYOUT(long long); LAYOUT(float); LAYOUT(long double); LAYOUT(void *); LAYOUT(max_align_t);
	LAYOUT(struct before); LAYOUT(struct after); LAYOUT(struct one_member); LAYOUT(struct holds_packed);
	LAYOUT(struct holds_plain); LAYOUT(struct raised); LAYOUT(struct line); LAYOUT(struct line[3]); LAYOUT(struct both);
	LAYOUT(struct standard); LAYOUT(struct realigned); LAYOUT(PackedType); LAYOUT(Loose); LAYOUT(Strict); LAYOUT(enum small);
	LAYOUT(struct { char c; Loose l; }); LAYOUT(struct { char c; Strict s; }); LAYOUT(struct { char c; } __attribute__((aligned)));
	LAYOUT(struct by_two); LAYOUT(struct by_one); LAYOUT(struct by_two_again); LAYOUT(struct natural); LAYOUT(struct by_four);
	INT(offsetof(struct one_member, s)); INT(offsetof(struct standard, e)); INT(offsetof(struct both, l));

	alignas(256) char local = 0;
	struct line line;
	INT((uintptr_t)page % 4096); INT((uintptr_t)&local % 256); INT((uintptr_t)&line % 64); INT(__alignof__(line));

	struct after wire[2] = { { 1, 0x02030405, 0x0607 }, { 8, 9, 10 } };
	wire[1].i += wire[0].i; BYTES(wire);
	return 0;
}
