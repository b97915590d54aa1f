#include <lab/pair.h>

/* `lid` is this host's port. `psn` is a number that it has picked. */
void connect_qp(struct ibv_qp *qp, uint32_t lid, uint32_t psn);

/* Sends `own` to the other host over TCP, and waits for `peer`. */
void swap(const void *own, void *peer, size_t size);

/* Posts the receive for the other host's message. */
void post_receive(void);

/* Ends the run if the move is refused. */
#define MUST(move) \
    ((move) ? lab_fail("`ibv_modify_qp` refuses this move") : (void)0)

extern struct pair end;
extern char text[2][8]; /* to send, and received */

void open_end(void);
void send_text(void);
void await(enum ibv_wc_opcode opcode);
