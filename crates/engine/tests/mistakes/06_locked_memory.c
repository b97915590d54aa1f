/* ibv_reg_mr gives ENOMEM, under a limit of 64 KiB. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
    char *pages = aligned_alloc(4096, 40960);
    for (int i = 0; i < 2; i++) {
        /* Two bytes more than eight pages, and they touch ten. */
        MUST(mr = ibv_reg_mr(pd, pages + 4095, 32770, rights));
#if !KEPT
        ibv_dereg_mr(mr);
#endif
    }
}
