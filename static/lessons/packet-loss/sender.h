#include <lab/pair.h>

enum { MESSAGES = 3 };

void start_sending(struct ibv_qp *qp);
enum ibv_wc_status send_all(struct pair *p);

/* Posts message 1, 2 or 3 as a signaled SEND, with that wr_id. */
void post_message(struct pair *p, int number);

/* The harness's chores. */
void set_up(struct pair *p, enum ibv_qp_type type, int length);
void tell_status(struct pair *p, enum ibv_wc_status status);
int read_messages(struct pair *p);
