/* What the scenario says of the ports and of locked memory. */
#include "end.h"

static char large[3 * 4096];

int main(void)
{
    OPEN();
    lab_begin();
    lab_require(end.own.mtu == (lab_host() == 0 ? IBV_MTU_512 : IBV_MTU_1024), "the MTU's code is %d", end.own.mtu);
    lab_require(end.own.gid.raw[12] == 192, "the first GID is not of an IPv4 address");
    lab_require(end.own.qpn != end.peer.qpn, "both QPs have one number");
    lab_require(!ibv_reg_mr(end.pd, large, sizeof large, 0), "there is no limit on locked memory");
    pair_close(&end);
    lab_done();
}
