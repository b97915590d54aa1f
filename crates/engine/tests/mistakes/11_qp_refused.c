/* ibv_create_qp refuses. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
#if DEPTH
    init.cap.max_send_wr = 100000;
#elif SGES
    init.cap.max_recv_sge = 64;
#elif INLINE
    init.cap.max_inline_data = 4096;
#endif
    make_qp();
}
