#include <lab/pair.h>

enum { READS = 1, WITH_MENU_KEY = 2 }; /* the bits of a request */
enum { FIELD = 16 };

struct shop {
    char menu[FIELD], order[FIELD], till[FIELD];
};

/* What the server tells its client. */
struct offer {
    uint64_t addr;
    uint32_t menu_rkey, order_rkey;
};

extern struct shop shop;
extern struct ibv_mr *menu_mr, *order_mr;
extern uint32_t request, offset, length;
extern enum ibv_wc_status status;

void share(struct ibv_pd *pd);
void judge_regions(void);
void judge_request(void);
