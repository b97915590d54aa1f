/* Each of these sends SMPs along a directed route, such as "0,1,3",
 * and waits for the replies. smp.c builds them byte by byte. */
#include <lab/pair.h>

/* Prints the node's name, and its ports that have a link. */
void look(const char *route);

/* Gives the node its LID. */
void set_lid(const char *route, int lid);

/* Makes that switch send packets for `lid` out of `port`. */
void forward(const char *route, int lid, int port);

/* Moves each of the node's ports that has a link to `state`. */
void set_state(const char *route, enum ibv_port_state state);

/* For the harness. */
enum { ADMIN_HOST, SERVER_HOST };

void open_smp_port(void);
void close_smp_port(void);
void connect_qps(struct pair *p);
void greet_server(struct pair *p);

/* The manager's stages. */
void discover(void);
void assign_lids(void);
void fill_tables(void);
void activate(void);
