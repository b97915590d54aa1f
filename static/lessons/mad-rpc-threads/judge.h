/* How each scenario states its questions. */
#include <lab/harness.h>
#include "smp.h"

enum attribute { NODE_DESCRIPTION = 0x10, NODE_INFO = 0x11, SWITCH_INFO = 0x12 };

enum route {
    SWITCH,    /* out of port 1, to the switch */
    PEER,      /* on from the switch: question 0 by its port 2, question 1 by port 3, and so on */
    UNPLUGGED, /* on from the switch by a port with no cable, so that no reply comes */
    INVALID,   /* out of a port that this adapter lacks, so that umad_send fails */
};

struct question {
    enum attribute attribute;
    enum route route;
};

extern const struct question questions[MOST_QUESTIONS];

/* The peers of this many of the first questions are unplugged. */
extern int dead_peers;

#ifdef TWO_DISCOVERIES
/* How many questions earlier calls of discover have asked. */
extern int earlier;
#else
enum { earlier = 0 };
#endif

void start_clock(void);
long microseconds_passed(void);
void require_reported(int count);
