#include <bits/types.h>
typedef struct _IO_FILE FILE;
typedef __builtin_va_list va_list;
typedef struct { long __position, __state; } fpos_t;
#define stdin ((FILE *)0x4040001000)
#define stdout ((FILE *)0x4040001100)
#define stderr ((FILE *)0x4040001200)
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
FILE *tmpfile(void), *popen(const char *, const char *), *fmemopen(void *, size_t, const char *);
FILE *open_memstream(char **, size_t *);
int pclose(FILE *), remove(const char *), rename(const char *, const char *);
