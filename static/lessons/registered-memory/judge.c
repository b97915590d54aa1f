/* The shop's rules: what a client must be able to do, and must not. */
#include "shop.h"

enum { MENU, ORDER, TILL };

static bool touches(int field)
{
    return length > 0 && offset < (field + 1) * FIELD &&
           offset + length > field * FIELD;
}

static bool stays_in(int field)
{
    return offset == field * FIELD && length <= FIELD;
}

void judge_regions(void)
{
    if (!menu_mr || !order_mr)
        lab_fail("`%s` is NULL: it was never registered, or "
                 "`ibv_reg_mr` refused",
                 menu_mr ? "order_mr" : "menu_mr");
}

void judge_request(void)
{
    const char *key = request & WITH_MENU_KEY ? "menu" : "order";

    if (status == IBV_WC_LOC_PROT_ERR)
        lab_fail("the client's own adapter refuses the request, with "
                 "`IBV_WC_LOC_PROT_ERR`");
    if (status != IBV_WC_SUCCESS) {
        if (request == (READS | WITH_MENU_KEY) && stays_in(MENU))
            lab_fail("the client cannot READ %u bytes of the menu with "
                     "the menu's key", length);
        if (request == 0 && stays_in(ORDER))
            lab_fail("the client cannot WRITE an order of %u bytes "
                     "with the order's key", length);
        puts("the request was refused, as it should be");
        return;
    }
    if (request & READS) {
        if (touches(TILL) || touches(ORDER))
            lab_fail("the client has read the %s, with the %s's key",
                     touches(TILL) ? "till" : "order", key);
    } else if (touches(TILL) || touches(MENU)) {
        lab_fail("the client has overwritten the %s, with the %s's "
                 "key. It now says \"%.16s\"",
                 touches(TILL) ? "till" : "menu", key,
                 touches(TILL) ? shop.till : shop.menu);
    }
    printf("the order is \"%.16s\", and the till has %.16s\n",
           shop.order, shop.till);
}
