/* The PSNs or the Q_Keys differ. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
#if QKEY_DIFFERS
    init.qp_type = IBV_QPT_UD;
#endif
    make_qp();
    swap_cards();
#if PSN_AHEAD
    attr.rq_psn = 0;
#elif PSN_BEHIND
    attr.rq_psn = 5000;
#elif PSN_JUST_BEHIND
    attr.rq_psn = peer.psn + 1;
#endif
    connect_qp();
#if QKEY_DIFFERS
    wr.wr.ud.remote_qkey = 0x2222;
#endif
    return converse(128);
}
