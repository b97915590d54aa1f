#include <lab/pair.h>

enum { RECORDS = 44 }; /* numbered from 1 */

/* Posts a signaled SEND for each record from `first` to the last.
 * Its wr_id is the record's number. */
void post_records(struct ibv_qp *qp, int first);

/* Gives up on the record of this completion, and logs why.
 * The run stops at the caller if that is the wrong record. */
#define set_aside(failure) \
    (note_failure(failure) ? (void)0 : lab_fail("%s", objection))
bool note_failure(const struct ibv_wc *failure);
extern char objection[160];

/* Takes the client's QP from RESET through INIT and RTR to RTS,
 * with new PSNs. */
void connect_again(void);

/* Asks the server, over TCP, to reset its QP, post its receives and
 * connect again. Returns once it has. */
void restart_server(void);

void ship(struct ibv_qp *qp, struct ibv_cq *cq);

/* For main.c. */
extern struct pair end;
void set_up(int night);
void serve(void);
void say_goodbye(void);
