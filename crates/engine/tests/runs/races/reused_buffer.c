/* The client writes its buffer again before the SEND has completed. */
#include "peer.h"

int main(int argc, char **argv)
{
    dial(argc);
    struct end e = end_new("", IBV_QPT_RC);
    expect(&e, 0);
    connect_end(&e, good_attr(0));
    if (is_client) {
        strcpy(e.buf, "first");
        send_at(&e, 1, 0, 32);
        usleep(100);
#ifdef FIXED
        complete(&e);
#endif
        strcpy(e.buf, "second");
    } else {
        complete(&e);
        MUST(strcmp(e.buf, "first") == 0);
    }
    meet();
}
