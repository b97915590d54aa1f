/* A UD payload is garbage, or too long. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
    init.qp_type = IBV_QPT_UD;
    make_qp();
    swap_cards();
    connect_qp();
    if (!is_server)
        strcpy(buf, "hello");
#if NO_ROOM
    converse(64);
#else
    converse(40 + 64);
#endif
    if (is_server) {
        MUST(next_status() == IBV_WC_SUCCESS);
#if FROM_THE_START
        printf("%s\n", buf);
#else
        printf("%d %s\n", buf[0], buf + 40);
#endif
    }
}
