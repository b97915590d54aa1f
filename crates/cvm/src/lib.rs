//! GNU C11 for x86-64 Linux, compiled to bytecode and run on checked memory.
