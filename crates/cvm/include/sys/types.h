#include <sys/select.h>
#include <bits/intn.h>
#include <endian.h>
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned int u_int, uint, u_int32_t, uid_t, gid_t, id_t, mode_t, useconds_t;
typedef unsigned long u_long, ulong, u_int64_t, dev_t, ino_t, nlink_t, pthread_t;
typedef long loff_t, blksize_t, blkcnt_t;
typedef int key_t;
typedef char *caddr_t;
