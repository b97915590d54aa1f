/* Status 12 after a clean set-up. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
#if LID_ZERO
    attr.ah_attr.dlid = 0;
#elif WRONG_GID
    attr.ah_attr.grh.dgid.raw[15] = 9;
#elif WRONG_QPN
    if (!is_server)
        attr.dest_qp_num = 0x99;
#elif NO_WAY_BACK
    if (is_server)
        attr.dest_qp_num = 0x99;
#endif
    connect_qp();
    return converse(64);
}
