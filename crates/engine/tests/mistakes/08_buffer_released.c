/* Status 4, or silent corruption. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    if (is_server) {
        post_recv(64);
#if DEREGISTERED
        ibv_dereg_mr(mr);
#elif REALLOCATED
        buf = realloc(buf, 100 * SIZE);
#endif
    }
    meet();
    if (!is_server) {
        strcpy(buf, "first");
        post_send();
#if FREED
        free(buf);
#elif REUSED
        strcpy(buf, "second");
#endif
        next_status();
#if !FREED
        strcpy(buf, "third");
#endif
    }
    meet();
    return wc.status;
}
