#include "shop.h"

/* Three arrays of 16 bytes, one after another:
 *   shop.menu    a client may READ it
 *   shop.order   a client may WRITE it
 *   shop.till    private
 * A client gets the rkeys of menu_mr and order_mr. */
void share(struct ibv_pd *pd)
{
    menu_mr = ibv_reg_mr(pd, &shop, sizeof shop,
        IBV_ACCESS_REMOTE_READ);
    order_mr = ibv_reg_mr(pd, &shop, sizeof shop,
        IBV_ACCESS_LOCAL_WRITE |
        IBV_ACCESS_REMOTE_WRITE);
}
