/* How each scenario states its questions. */
#include <lab/harness.h>
#include "smp.h"

enum attribute { NODE_DESCRIPTION = 0x10, NODE_INFO = 0x11, SWITCH_INFO = 0x12 };

enum route {
    SWITCH,    /* out of port 1, to the switch */
    UNPLUGGED, /* on from the switch by a port with no cable, so that no reply comes */
    INVALID,   /* out of a port that this adapter lacks, so that umad_send fails */
};

struct question {
    enum attribute attribute;
    enum route route;
};

extern const struct question questions[MOST_QUESTIONS];

void prepare_requests(void);
void require_reported(int count);
