/* Small messages pass, and large ones fail. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
#if ABOVE_LINK
    attr.path_mtu = IBV_MTU_4096;
#elif UNEQUAL
    attr.path_mtu = is_server ? IBV_MTU_512 : IBV_MTU_1024;
#endif
    connect_qp();
    MUST(converse(SIZE) == IBV_WC_SUCCESS);
    sge.length = 5000;
    return converse(SIZE);
}
