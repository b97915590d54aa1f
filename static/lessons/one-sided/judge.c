/* The set-up, and what each side must have in the end. */
#include "pages.h"

void open_end(struct pair *p, bool is_server)
{
    if (is_server) {
        for (int slot = 0; slot < SLOTS; slot++)
            memset(slots[slot], 'a' + slot, PAGE);
        pair_open(p, .peer = 1, .memory = slots, .size = sizeof slots,
                  .depth = 2);
        struct ibv_recv_wr empty = {.wr_id = 9}, *bad;
        ibv_post_recv(p->qp, &empty, &bad);
    } else {
        pair_open(p, .peer = 0, .memory = copy, .size = sizeof copy,
                  .depth = 2, .access = IBV_ACCESS_LOCAL_WRITE);
    }
    pair_connect(p);
}

/* Takes the page in one access, as it is at this moment. */
static int count_leading(const char *page, char letter)
{
    char seen[PAGE + 1] = {0};

    memcpy(seen, page, PAGE);
    return strspn(seen, (char[]){letter, 0});
}

void judge_copy(int slot)
{
    int count = count_leading(copy, 'a' + slot);

    lab_require(count == PAGE,
        "`fetch` returns with %d of the page's %d bytes", count, PAGE);
    printf("the client has a copy of slot %d\n", slot);
}

void judge_page(int written, int reported)
{
    int count = count_leading(slots[written], 'N');

    lab_require(count == PAGE, "`await_page` returns when only %d of "
        "the page's %d bytes are new", count, PAGE);
    lab_require(reported == written, "the page is in slot %d, but "
        "`await_page` returns %d", written, reported);
    printf("the server has a new page in slot %d\n", written);
}

/* A later wait would take a leftover completion for its own. */
void close_end(struct pair *p)
{
    if (lab_completion_is_due())
        lab_fail("a signaled request was posted, and its completion "
            "was never taken");
    pair_close(p);
}
