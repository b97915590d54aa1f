typedef struct { long __saved[25]; } jmp_buf[1], sigjmp_buf[1];
int setjmp(jmp_buf), sigsetjmp(sigjmp_buf, int);
_Noreturn void longjmp(jmp_buf, int), siglongjmp(sigjmp_buf, int);
